# OTF2 3 is optional. Debian renames the library.
ringtrace_find(otf2 otf2/otf2.h NAMES open-trace-format2)
if(TARGET dep::otf2)
    file(STRINGS "${otf2_INCLUDE_DIR}/otf2/OTF2_GeneralDefinitions.h" otf2_is_new
        REGEX "define OTF2_VERSION_MAJOR +[3-9]")
    if(otf2_is_new)
        target_link_libraries(ringtrace PRIVATE dep::otf2)
        set_target_properties(ringtrace PROPERTIES WITH_OTF2 ON)
        file(GLOB otf2_sources export/otf2/*.c export/formats/otf2.c)
        set_source_files_properties(${otf2_sources} PROPERTIES COMPILE_DEFINITIONS RT_HAVE_OTF2)
    else()
        message(STATUS "otf2 is older than version 3: building without it")
    endif()
endif()
