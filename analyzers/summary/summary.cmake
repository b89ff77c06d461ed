ringtrace_registry(rt_section summary/section.h summary/sections)
