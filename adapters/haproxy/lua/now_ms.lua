-- The wall clock, which the rules and the log read too, and which all workers share.
return function(txn)
  return txn.f:date() * 1000 + txn.f:date_us() // 1000
end
