-- What the rows of the benchmark share: clocks, and running other programs.

local bench = {}

bench.folder = arg[0]:match "(.*)/" or "."

---@param word string
---@return string
function bench.quote(word) return "'" .. word:gsub("'", "'\\''") .. "'" end

-- The running binary, quoted for the shell.
bench.gridlab = bench.quote(arg[-1])

local counts_cpu = false

---@param enabled boolean
function bench.use_cpu_time(enabled) counts_cpu = enabled end

---@param a any
---@param b any
---@return boolean
function bench.equal(a, b) return a ~= nil and a == b end

---Calls a function, and returns its result and the seconds it took.
---@param job fun(): any
---@return any
---@return number
function bench.time(job)
  local clock = counts_cpu and os.clock or lab.clock
  local start = clock()
  local result = job()
  return result, clock() - start
end

---Runs a shell command, which must succeed, and returns its output and the seconds it took.
---@param command string
---@return string
---@return number
function bench.shell(command)
  local start = lab.clock()
  local pipe = assert(io.popen("bash -c " .. bench.quote(("{ %s\n} && times"):format(command))))
  local text = pipe:read "a"
  assert(pipe:close(), "this failed: " .. command)
  local elapsed = lab.clock() - start
  local output, m1, s1, m2, s2 = text:match "^(.-)%dm[%d.]+s %dm[%d.]+s\n(%d+)m([%d.]+)s (%d+)m([%d.]+)s\n$"
  return output, counts_cpu and 60 * (m1 + m2) + s1 + s2 or elapsed
end

---For a row's `needs`: nil if a program or a file is there, and otherwise how to get it.
---@param program_or_path string
---@param package string The Debian package that has it.
---@return string?
function bench.debian(program_or_path, package)
  local found = os.execute(("test -e %s || command -v %s >/dev/null"):format(program_or_path, program_or_path))
  return not found and "install it with: sudo apt-get install " .. package or nil
end

---Builds one of the Rust peers in `benches/peers/src/bin/`, and returns the command that runs it.
---@param name string
---@return string
function bench.rust_peer(name)
  local crate = bench.folder .. "/peers"
  local manifest, target = bench.quote(crate .. "/Cargo.toml"), bench.quote(crate .. "/target")
  local build = "cargo build --quiet --release --manifest-path %s --target-dir %s --bin %s"
  bench.shell(build:format(manifest, target, name))
  return bench.quote(crate .. "/target/release/" .. name)
end

return bench
