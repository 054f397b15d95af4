-- Assertions for the tests that are written in Lua. They run from the project's root.

local t = {}

local function show(value, depth)
  if type(value) == "string" then return ("%q"):format(value) end
  if type(value) ~= "table" or (depth or 0) > 4 then return tostring(value) end
  local parts = {}
  for key, item in lab.sorted(value) do
    parts[#parts + 1] = (key == #parts + 1 and "" or tostring(key) .. "=") .. show(item, (depth or 0) + 1)
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end

local function same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, value in pairs(a) do
    if not same(value, b[key]) then return false end
  end
  for key in pairs(b) do
    if a[key] == nil then return false end
  end
  return true
end

-- Tables are equal when their contents are.
function t.equal(got, want, what)
  if not same(got, want) then
    error(("%sgot %s, want %s"):format(what and what .. ": " or "", show(got), show(want)), 2)
  end
end

-- `part` is plain text, not a pattern.
function t.contains(text, part)
  if type(text) ~= "string" or not text:find(part, 1, true) then
    error(("%s does not contain %s"):format(show(text), show(part)), 2)
  end
end

-- Calls fn(...), which must fail with a string that contains `part`, and returns that string.
function t.fails(part, fn, ...)
  local ok, message = pcall(fn, ...)
  if ok then error("no error, where one should have said " .. show(part), 2) end
  if type(message) ~= "string" or not message:find(part, 1, true) then
    error(("the error %s does not contain %s"):format(show(message), show(part)), 2)
  end
  return message
end

function t.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read "a"
end

local folder

-- A path in a scratch folder that goes when the test ends. Given `text`, it writes the file too.
function t.temp(name, text)
  if not folder then
    local path = assert(t.shell("mktemp -d"):match "^(/.*)\n$")
    folder = setmetatable({ path = path }, { __gc = function() os.execute(("rm -r '%s'"):format(path)) end })
  end
  local path = folder.path .. "/" .. name
  if text then
    local file <close> = assert(io.open(path, "wb"))
    assert(file:write(text))
  end
  return path
end

-- Runs a shell command, and returns its output (errors included) and its exit status.
function t.shell(command)
  local pipe = assert(io.popen(command .. " 2>&1"))
  local output = pipe:read "a"
  return output, (select(3, pipe:close()))
end

-- Under Wine, `.ci/emulated` still gives the tests a POSIX shell.
t.is_windows = package.config:sub(1, 1) == "\\"

-- Under qemu, a program that is missing seems to start, and then ends with the status 127.
t.is_under_qemu = os.getenv "GRIDLAB_TEST_SYSTEM" == "arm"

-- The binary under test, quoted for the shell.
t.binary = ("'%s'"):format(os.getenv "GRIDLAB_TEST_BINARY" or arg[-1])

-- As t.shell, for the binary under test with these arguments.
function t.gridlab(arguments) return t.shell(t.binary .. " " .. arguments) end

-- The output of the binary, which must succeed. Further values are formatted into the arguments.
function t.run(arguments, ...)
  local output, status = t.gridlab(... and arguments:format(...) or arguments)
  if status ~= 0 then error(("status %d: %s"):format(status, output), 2) end
  return output
end

-- The folder of test data that is kept outside the project.
t.shared = os.getenv "GRIDLAB_TEST_DATA" or "../shared"

-- The rows of a tab-separated file, each a table keyed by the header. There must be some.
function t.rows(path)
  local header, rows = nil, {}
  for line in io.lines(path) do
    local row, column = {}, 0
    for field in (line .. "\t"):gmatch "([^\t]*)\t" do
      column = column + 1
      row[header and header[column] or column] = field
    end
    if header then rows[#rows + 1] = row end
    header = header or row
  end
  assert(#rows > 0, path .. " has no rows")
  return rows
end

return t
