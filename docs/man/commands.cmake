# Fills the templates beside this script with what the program RINGTRACE says of itself, and writes
# the pages under PAGES. EMULATOR runs the program in a cross build.
cmake_minimum_required(VERSION 3.18)

function(write_page template topic page)
    execute_process(COMMAND ${EMULATOR} "${RINGTRACE}" --roff "${topic}" RESULT_VARIABLE failure
        OUTPUT_VARIABLE GENERATED OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(failure)
        message(FATAL_ERROR "ringtrace --roff ${topic} failed (${failure}).")
    endif()
    configure_file("${CMAKE_CURRENT_LIST_DIR}/${template}.in" "${PAGES}/${page}" @ONLY)
endfunction()

file(REMOVE_RECURSE "${PAGES}/man1" "${PAGES}/man7")
# A login node may lack the instructions of the nodes that the build is for.
execute_process(COMMAND ${EMULATOR} "${RINGTRACE}" --version RESULT_VARIABLE failure OUTPUT_QUIET)
if(failure)
    message(WARNING "ringtrace cannot run here (${failure}), so its commands get no man pages.")
    return()
endif()

write_page(ringtrace.1 --commands man1/ringtrace.1)
write_page(ringtrace-settings.7 --settings man7/ringtrace-settings.7)

file(STRINGS "${PAGES}/man1/ringtrace.1" references REGEX "^.BR ringtrace.-[a-z]+ .1.$")
list(REMOVE_DUPLICATES references)
foreach(reference IN LISTS references)
    string(REGEX REPLACE ".*-([a-z]+) .*" "\\1" name "${reference}")
    string(TOUPPER "${name}" NAME)
    write_page(command.1 ${name} man1/ringtrace-${name}.1)
endforeach()
