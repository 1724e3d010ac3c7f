-- Ends the routing of a request with an answer from the proxy itself. `why` is for the access log.
-- main.lua catches it, and the frontend has a rule for each status.
return function(status, why)
  error({ status = status, why = why })
end
