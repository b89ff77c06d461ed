# What the traffic plots show of a number of messages and their bytes, as `value` chooses.

if (value eq "bytes") { measure(m, b) = b; quantity = "Bytes" }
if (value eq "messages") { measure(m, b) = m; quantity = "Messages" }
if (value eq "mean") { measure(m, b) = m > 0 ? b / real(m) : 0; quantity = "Mean message size" }
if (!is_one_of(value, "bytes messages mean")) {
    problem = "the value cannot be '".value."': use bytes, messages or mean"
    eval fail
}
spell(x) = value eq "messages" ? spell_count(x) : spell_bytes(x)
spell_totals(m, b) = spell_count(m).(m == 1 ? " message, " : " messages, ").spell_bytes(b)
