file(GLOB scripts CONFIGURE_DEPENDS gnuplot/*.gp)
foreach(script IN LISTS scripts)
    get_filename_component(name "${script}" NAME)
    configure_file("${script}" "${PROJECT_BINARY_DIR}/${RINGTRACE_DATA_DIR}/gnuplot/${name}" COPYONLY)
endforeach()
install(FILES ${scripts} DESTINATION ${RINGTRACE_DATA_DIR}/gnuplot)
install(FILES completion/ringtrace.bash DESTINATION share/bash-completion/completions
    RENAME ringtrace)
