-- Commands, files, the script's own name, and an exit that closes the state.
print(arg[0], #arg, select("#", ...))
print(os.execute())
print(os.execute "exit 3")
print(os.execute "echo from the shell")
print(pcall(function() os.execute {} end))
print(io.popen("exit 2"):close())
print(io.popen("yes | head -n 1"):read "a")
print(io.open "no such file")

local path = os.tmpname()
assert(io.open(path, "w")):write("12 0x1p4 rest\n", "return 5\n"):close()
for a, b, rest in io.lines(path, "n", "n", "l") do print(a, b, rest) end
print(os.remove(path))

local _ <close> = setmetatable({}, { __close = function() print "closed by the exit" end })
_G.kept = setmetatable({}, { __gc = function() print "finalized by the exit" end })
io.write "still buffered, "
os.exit(5, true)
