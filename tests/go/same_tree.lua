-- Whether two games have the same nodes with the same properties. It does not recurse.
return function(first, second)
  local pending = { { first:root(), second:root() } }
  while #pending > 0 do
    local a, b = table.unpack(table.remove(pending))
    if table.concat(a:properties(), " ") ~= table.concat(b:properties(), " ") then return false end
    for _, id in ipairs(a:properties()) do
      if table.concat(a:values(id), "\0") ~= table.concat(b:values(id), "\0") then return false end
    end
    local left, right = a:children(), b:children()
    if #left ~= #right then return false end
    for i = 1, #left do
      pending[#pending + 1] = { left[i], right[i] }
    end
  end
  return true
end
