-- Merges a checkpoint, and resumes from it the job that it claims to be of. The seeds are of these jobs.

local puzzle = iamond.puzzle(iamond.hexagon(1), iamond.pieces {
  "##",
  { "#", copies = { 0, 2 } },
  { "###", copies = { 0, 1 } },
}, { holes = { 0, 1 } })

local jobs = {
  ["life.search"] = function(path)
    return life.search { soups = 2, seed = "a", limit = 50, threads = 1, checkpoint = path }
  end,
  ["lab.map"] = function(path)
    return lab.map(2, function(n) return n end, { id = "a", threads = 1, checkpoint = path })
  end,
  ["iamond.solve"] = function(path, text)
    local distinct = text:find '"distinct":"true"' ~= nil
    local found = puzzle:solve { distinct = distinct, threads = 1, checkpoint = path, on_answer = tostring }
    return tostring(found.deepest)
  end,
}

-- Whatever was restored must be fit for use.
---@param value any
---@param seen table
local function use(value, seen)
  if type(value) == "userdata" then return tostring(value) end
  if type(value) ~= "table" or seen[value] then return end
  seen[value] = true
  for _, item in next, value do
    use(item, seen)
  end
end

return function(path, text)
  local file = assert(io.open(path, "wb"))
  assert(file:write(text) and file:close())
  local function try(...)
    local ok, result = pcall(...)
    assert(ok or type(result) == "string", "the error is no string")
    use(result, {})
  end
  try(lab.merge, { path })
  try(jobs[text:match '"kind":"(.-)"'] or jobs["life.search"], path, text)
end
