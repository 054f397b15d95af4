-- Running a program once for its output, its time and its peak memory.

local bench = require "bench"

local memory = {}

---For a row's `needs`.
---@return string?
function memory.needs() return bench.debian("/usr/bin/time", "time") end

---Like `bench.shell`, for one program, and also returns the most megabytes that it held at once.
---@param command string
---@return string
---@return number
---@return number
function memory.shell(command)
  local path = os.tmpname()
  local output, seconds = bench.shell(("/usr/bin/time -f %%M -o %s %s"):format(bench.quote(path), command))
  local file <close> = assert(io.open(path))
  local megabytes = file:read "n" / 1024
  os.remove(path)
  return output, seconds, megabytes
end

---The command that runs some Lua in a gridlab of its own.
---@param code string
---@return string
function memory.gridlab(code) return bench.gridlab .. " -e " .. bench.quote(code) end

---The peak memory of some Lua, in megabytes.
---@param code string
---@return number
function memory.peak(code) return (select(3, memory.shell(memory.gridlab(code)))) end

---A note on the peak memory of some Lua and of a peer.
---@param code string
---@param peers number The peer's megabytes.
---@return string
function memory.note(code, peers) return ("%.0f MB against %.0f MB"):format(memory.peak(code), peers) end

return memory
