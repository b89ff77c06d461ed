# Writes man3/ringtrace-NAME.3 for each header <ringtrace/NAME.h>, and a page for each function that
# leads to it. A header's first comment is the introduction, and its first sentence the title. A
# later comment in the first column describes the declarations up to the next empty line; with none
# there, its first sentence is a heading. POSIX awk; takes the variables `version` and `date`.

function escape(text,    out, at, c) {
    for (at = 1; at <= length(text); at++) {
        c = substr(text, at, 1)
        out = out (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c)
    }
    return (out ~ /^\./ ? "\\&" : "") out
}

function prose(text, gap) {
    text = escape(text)
    while (match(text, /`[^`]*`/))
        text = substr(text, 1, RSTART - 1) "\\fI" substr(text, RSTART + 1, RLENGTH - 2) "\\fR" \
            substr(text, RSTART + RLENGTH)
    gsub(/\n/, "\n" gap "\n", text)
    return text "\n"
}

function first_sentence(text) {
    return match(text, /\.( |\n|$)/) ? substr(text, 1, RSTART - 1) : text
}

function add_code(line,    name) {
    if (line ~ /^([a-z]|#define)/ && match(line, /ringtrace_[a-z0-9_]+\(/)) {
        name = substr(line, RSTART, RLENGTH - 1)
        if (!(name in listed)) {
            listed[name]
            names = names ",\n" name
            print ".so man3/" page ".3" > ("man3/" name ".3")
            close("man3/" name ".3")
        }
        sub(name, "\001&\002", line)
    }
    line = escape(line)
    sub(/\001/, "\\fB", line)
    sub(/\002/, "\\fR", line)
    code = code line "\n"
}

# Folds a prototype anew, after commas, to fit a terminal.
function add_prototype(text,    parts, count, line, i) {
    count = split(text, parts, /, +/)
    for (i = 1; i <= count; i++) {
        if (i == 1) {
            line = parts[i]
        } else if (length(line parts[i]) < 69 && parts[i] !~ /\(\*/ && parts[i - 1] !~ /\)$/) {
            line = line ", " parts[i]
        } else {
            add_code(line ",")
            line = (parts[i] ~ /\)$/ && parts[i] !~ /\(/ && i < count ? "    " : "") "    " parts[i]
        }
    }
    add_code(line)
}

function end_entry(    heading) {
    if (code != "") {
        body = body (after_heading ? "" : ".PP\n") ".nf\n" code ".fi\n"
        if (comment != "")
            body = body ".RS 4\n" prose(comment, ".PP") ".RE\n"
        after_heading = 0
    } else if (comment != "" && introduction == "") {
        introduction = comment
    } else if (comment != "") {
        heading = first_sentence(comment)
        body = body ".SS " escape(heading) "\n"
        after_heading = length(comment) < length(heading) + 3
        if (!after_heading)
            body = body prose(substr(comment, length(heading) + 3), ".PP")
    }
    code = comment = ""
}

function write_page(    file, title, other) {
    end_entry()
    file = "man3/" page ".3"
    title = first_sentence(introduction)
    gsub(/`/, "", title)
    printf ".TH %s 3 %s \"ringtrace %s\" \"ringtrace manual\"\n.nh\n.ad l\n", \
        toupper(escape(page)), date, version > file
    printf ".SH NAME\n%s%s \\- %s\n", escape(page), names, \
        escape(tolower(substr(title, 1, 1)) substr(title, 2)) > file
    printf ".SH SYNOPSIS\n.B #include <%s>\n", header > file
    printf ".SH DESCRIPTION\n%s%s", prose(introduction, ".PP"), body > file
    other = page == "ringtrace-reader" || page == "ringtrace" ? "" : \
        recording ? ",\n.BR ringtrace (3)" : ",\n.BR ringtrace\\-reader (3)"
    printf ".SH SEE ALSO\n.BR ringtrace (1)%s%s\n", other, relatives(page) > file
    close(file)
}

function header_of(path) {
    sub(/.*\/include\//, "", path)
    return path
}

function page_of(path) {
    path = header_of(path)
    sub(/\.h$/, "", path)
    gsub(/[\/_]/, "-", path)
    return path
}

function is_recording(path) {
    return path ~ /\/libtrace\/[a-z]+\/include\/[^\/]*\/?[^\/]*$/
}

# The main page of each library names the others.
function relatives(of,    out, i) {
    if (of != "ringtrace" && of != "ringtrace-reader")
        return ""
    for (i = 1; i < ARGC; i++)
        if (is_recording(ARGV[i]) == recording && page_of(ARGV[i]) != of)
            out = out ",\n.BR " escape(page_of(ARGV[i])) " (3)"
    return out
}

FNR == 1 {
    if (page != "")
        write_page()
    header = header_of(FILENAME)
    page = page_of(FILENAME)
    recording = is_recording(FILENAME)
    introduction = body = names = ""
    after_heading = 0
}

# A function's body is no part of its interface.
in_body { in_body = $0 !~ /^}/; next }
/^\{/ && code ~ /inline/ { in_body = 1; sub(/\n$/, ";\n", code); next }

in_comment || /^\/\*/ {
    if (!in_comment)
        end_entry()
    in_comment = $0 !~ /\*\/$/
    line = $0
    sub(/ *\*\/$/, "", line)
    sub(/^(\/| )\* */, "", line)
    if (line == "")
        comment = comment (in_comment ? "\n" : "")
    else
        comment = comment (comment == "" || comment ~ /\n$/ ? "" : " ") line
    if (!in_comment && introduction == "")
        end_entry()
    next
}

prototype != "" || /^[a-z][^{]*ringtrace_[a-z0-9_]+\(.*,$/ || /^[a-z].*\);$/ {
    prototype = prototype $0
    if ($0 !~ /,$/) {
        add_prototype(prototype)
        prototype = ""
    }
    next
}

# Only a choice between two definitions is of interest.
/^#ifdef/ && !/__cplusplus/ { in_choice = 1 }
in_choice { in_choice = !/^#endif/; add_code($0); next }

/^#(if|else|endif|include|pragma)/ || /^#define [A-Z_]+_H$/ || /^extern "C"/ || /^}$/ { next }
/^(struct|enum).*\{$/ || /^};/ { in_type = !/^}/ }
/^$/ && !in_type { end_entry(); next }
{ add_code($0) }

END { write_page() }
