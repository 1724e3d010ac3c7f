-- Applies the header modifiers of a rule that a shortcut has led to.

local filters = require("filters")
local records = require("records")

-- The shortcut ends with the rule's id.
local id_size = 24

return function(txn)
  local rule = records.get(txn:get_var("txn.shortcut"):sub(-id_size))
  local share = rule.shares[1]
  filters.change_request(rule.request, txn)
  filters.change_request(share.request, txn)
  if rule.response or share.response then
    local changes = { rule.response }
    changes[#changes + 1] = share.response
    txn:set_priv({ response_changes = changes })
    txn:set_var("txn.changes_response", true)
  end
  txn:set_var("req.has_changed_headers", true)
end
