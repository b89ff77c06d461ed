add_subdirectory(core)
add_subdirectory(front)
add_subdirectory(sensors)

# The other folders add to those: their objects go into the recorder, or their stubs into the front.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER lists EXCLUDE REGEX "/(core|front|sensors)/CMakeLists.txt$")
foreach(list IN LISTS lists)
    get_filename_component(folder "${list}" DIRECTORY)
    add_subdirectory("${folder}")
endforeach()
