std = "lua53"
max_line_length = 120
-- What HAProxy gives a script.
read_globals = { "act", "core", "filter", "Map" }
