install(DIRECTORY ./ DESTINATION share/doc/ringtrace PATTERN CMakeLists.txt EXCLUDE
    PATTERN man EXCLUDE)
install(FILES "${PROJECT_SOURCE_DIR}/LICENSE" DESTINATION share/doc/ringtrace)
add_subdirectory(man)
