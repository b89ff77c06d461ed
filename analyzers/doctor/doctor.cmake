target_link_libraries(ringtrace PRIVATE rt_sensors)

# Expressions, because export/otf2.cmake comes later.
set_source_files_properties(doctor/extras.c PROPERTIES COMPILE_DEFINITIONS
    "RT_WITH_LIBDW=$<TARGET_EXISTS:dep::dw>;RT_WITH_OTF2=$<BOOL:$<TARGET_PROPERTY:WITH_OTF2>>")
