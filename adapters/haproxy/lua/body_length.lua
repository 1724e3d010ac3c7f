-- The length of the request's body, or nil if only its end will tell.
return function(txn)
  if txn.f:req_fhdr("transfer-encoding") then
    return nil
  end
  return txn.f:req_hdr_val("content-length") or txn.f:req_ver() ~= "2.0" and 0 or nil
end
