# Runs at installation. Wrappers share private structures with the rest of the tree, so those
# built from other sources, even of the same version, could crash the traced program.

function(ringtrace_fingerprint source result)
    set(hashes "")
    foreach(layer analyzers formats libtrace reader)
        file(GLOB_RECURSE files "${source}/${layer}/*.[chS]" "${source}/${layer}/*.def")
        foreach(file IN LISTS files)
            file(SHA256 "${file}" hash)
            string(APPEND hashes ${hash})
        endforeach()
    endforeach()
    string(SHA256 hash "${hashes}")
    set(${result} ${hash} PARENT_SCOPE)
endfunction()

function(ringtrace_write_fingerprint source file)
    ringtrace_fingerprint("${source}" hash)
    file(WRITE "${file}" "${hash}\n")
endfunction()

function(ringtrace_check_fingerprint source installed)
    set(tree "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
    if(NOT EXISTS "${tree}/${installed}")
        message(FATAL_ERROR "There is no ringtrace in ${tree} to add wrappers to. "
            "Name its folder with --prefix.")
    endif()
    file(STRINGS "${tree}/${installed}" theirs)
    ringtrace_fingerprint("${source}" ours)
    if(NOT ours STREQUAL theirs)
        message(FATAL_ERROR "The ringtrace in ${tree} was built from other sources, so these "
            "wrappers would not fit it. Use those sources, or build and install everything again.")
    endif()
endfunction()
