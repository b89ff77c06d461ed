ringtrace_registry(rt_export_format export/export.h export/formats)
