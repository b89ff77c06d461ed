add_executable(sensors_actor actor.c)
ringtrace_layer(sensors_actor PRIVATE "${PROJECT_SOURCE_DIR}/libtrace/core")
target_link_libraries(sensors_actor PRIVATE rt_core)

add_library(sensors_nvml SHARED nvml_stub.c)
set_target_properties(sensors_nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
    C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/nvml")
target_compile_options(sensors_nvml PRIVATE -Wno-missing-prototypes)

ringtrace_add_tests(rt_sensors)
