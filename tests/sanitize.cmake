# AddressSanitizer and UndefinedBehaviorSanitizer, for everything that the build compiles itself.
# GCC has a runtime for each, and then writes the second's reports to stderr whatever log_path says,
# where a test may not look.
if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "RINGTRACE_SANITIZE needs clang: configure a new build folder with CC=clang.")
endif()

# The runtime is a shared library, since the recorder is loaded into programs that lack it.
foreach(name libclang_rt.asan-${CMAKE_SYSTEM_PROCESSOR}.so libclang_rt.asan.so)
    execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-file-name=${name}
        OUTPUT_VARIABLE RINGTRACE_SANITIZER_RUNTIME OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(EXISTS "${RINGTRACE_SANITIZER_RUNTIME}")
        break()
    endif()
endforeach()
if(NOT EXISTS "${RINGTRACE_SANITIZER_RUNTIME}")
    message(FATAL_ERROR "clang's sanitizer runtime was not found. Install it (on Debian and Ubuntu: "
        "libclang-rt-dev).")
endif()
get_filename_component(folder "${RINGTRACE_SANITIZER_RUNTIME}" DIRECTORY)

add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=address,undefined -shared-libsan "LINKER:-rpath,${folder}")
