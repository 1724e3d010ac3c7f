# The spec of a BackendPolicy. The CRD holds it, and `troupe plan` checks manifests against it.
# Beside a pattern, `title` completes "must be" in plan's errors.
type: object
description: What is unset stays at OCI's default.
required: [targetRefs]
properties:
  targetRefs:
    type: array
    description: >-
      Services in the policy's namespace. A policy for one port comes before one for the
      whole Service, and otherwise the oldest applies.
    minItems: 1
    maxItems: 16
    items:
      type: object
      required: [name]
      properties:
        group:
          type: string
          description: Empty, for Kubernetes' core group.
          enum: [""]
          default: ""
        kind:
          type: string
          description: Only Service.
          enum: [Service]
          default: Service
        name:
          type: string
          description: The Service's name.
          minLength: 1
          maxLength: 253
        sectionName:
          type: string
          description: The name of one of its ports. If unset, all of them.
          minLength: 1
          maxLength: 253
  healthCheck:
    type: object
    description: If unset, OCI opens a TCP connection to each backend every 10 s.
    x-kubernetes-validations:
      - rule: self.protocol == 'HTTP' || !(has(self.path) || has(self.expectedStatus) || has(self.plaintext))
        message: path, expectedStatus and plaintext are only for protocol HTTP
      - rule: "!has(self.timeoutSeconds) || self.timeoutSeconds < (has(self.intervalSeconds) ? self.intervalSeconds : 10)"
        message: timeoutSeconds must be less than intervalSeconds, which is 10 if unset
    properties:
      protocol:
        type: string
        description: HTTP sends a GET. TCP only connects.
        enum: [HTTP, TCP]
        default: TCP
      port:
        type: integer
        description: The pods' port to check. If unset, the one that traffic goes to.
        minimum: 1
        maximum: 65535
      path:
        type: string
        description: What to GET. / if unset.
        maxLength: 1024
        pattern: ^/[!-~]*$
        title: a path with no spaces
      expectedStatus:
        type: integer
        description: The status of a healthy answer. 200 if unset.
        minimum: 100
        maximum: 599
      plaintext:
        type: boolean
        description: Checks in the clear, though a BackendTLSPolicy has traffic use TLS.
      intervalSeconds:
        type: integer
        description: The time between checks. 10 if unset.
        minimum: 1
        maximum: 1800
      timeoutSeconds:
        type: integer
        description: How long to wait for an answer. If unset, 3, or half the interval if that is less.
        minimum: 1
        maximum: 600
      retries:
        type: integer
        description: How many checks in a row it takes to change a backend's state. 3 if unset.
        minimum: 1
        maximum: 10
  algorithm:
    type: string
    description: RoundRobin if unset. On a network load balancer only IPHash has an effect.
    enum: [RoundRobin, LeastConnections, IPHash]
  placement:
    type: string
    description: As in a GatewayConfig, for the rules that lead to these Services. It beats the config's.
    enum: [Auto, Direct, Proxy]
  cookiePersistence:
    type: object
    description: Keeps each client with one backend, by a cookie.
    x-kubernetes-validations:
      - rule: self.type != 'Application' || has(self.name)
        message: type Application needs a name
      - rule: >-
          self.type != 'Application' || !(has(self.domain) || has(self.path) ||
          has(self.maxAgeSeconds) || has(self.secure) || has(self.httpOnly))
        message: domain, path, maxAgeSeconds, secure and httpOnly are only for type LoadBalancer
    properties:
      type:
        type: string
        description: Who sets the cookie.
        enum: [LoadBalancer, Application]
        default: LoadBalancer
      name:
        type: string
        description: The cookie's name; for type Application, * means any. X-Oracle-BMC-LBS-Route if unset.
        maxLength: 128
        pattern: ^[-A-Za-z0-9_.*]+$
        title: a cookie's name
      domain:
        type: string
        description: The cookie's Domain. If unset it has none.
        maxLength: 253
        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
        title: lower-case letters and digits, with '-' and '.' only inside
      path:
        type: string
        description: The cookie's Path. / if unset.
        maxLength: 1024
        pattern: ^/[-A-Za-z0-9/._~%]*$
        title: a plain path
      maxAgeSeconds:
        type: integer
        description: The cookie's Max-Age. If unset it lasts for the browser's session.
        format: int32
        minimum: 1
      secure:
        type: boolean
        description: Marks it Secure. Only HTTPS listeners may then lead to the Service.
      httpOnly:
        type: boolean
        description: Hides it from scripts. True if unset.
      disableFallback:
        type: boolean
        description: Fails a client's requests while its backend is down, in place of choosing another.
