program record
    use ringtrace
    call ringtrace_region_begin("solve")
    call ringtrace_counter_add("cells", 42)
    call ringtrace_region_end("solve")
end program
