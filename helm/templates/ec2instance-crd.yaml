{{- define "troupe.volumeFields" -}}
size:
  type: integer
  format: int32
  description: In GiB. For the root volume, 0 keeps the image's.
  minimum: 0
type:
  type: string
  description: The EBS volume type, such as gp3.
  maxLength: 32
deviceName:
  type: string
  description: If unset, the image's root device for the root volume, and /dev/sdf onwards for the others.
  maxLength: 64
encrypted:
  type: boolean
  description: Whether to ask for encryption. If false, the image and the account decide.
  default: false
{{- end }}

{{- if and .Values.crds.install (include "troupe.hasEC2" .) -}}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: ec2instances.compute.cloud.com
  labels:
    {{- include "troupe.labels" . | nindent 4 }}
  annotations:
    # Removing the CRD would delete every Ec2Instance, and so terminate its instance.
    helm.sh/resource-policy: keep
spec:
  group: compute.cloud.com
  scope: Namespaced
  names:
    kind: Ec2Instance
    listKind: Ec2InstanceList
    plural: ec2instances
    singular: ec2instance
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - {name: InstanceType, type: string, jsonPath: .spec.instanceType}
        - {name: State, type: string, jsonPath: .status.state}
        - {name: PublicIP, type: string, jsonPath: .status.publicIP}
        - {name: InstanceID, type: string, jsonPath: .status.instanceId}
        - {name: Ready, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].status'}
        - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
        - {name: Region, type: string, jsonPath: .spec.region, priority: 1}
        - {name: PrivateIP, type: string, jsonPath: .status.privateIP, priority: 1}
        - {name: Reason, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].reason', priority: 1}
        - {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message', priority: 1}
      schema:
        openAPIV3Schema:
          type: object
          description: Ec2Instance is one EC2 instance, which is launched with the object and terminated with it.
          required: [spec]
          properties:
            apiVersion:
              type: string
            kind:
              type: string
            metadata:
              type: object
            spec:
              type: object
              description: What to launch. Only tags, securityGroups and the two policies can be edited.
              required: [region, instanceType, amiId]
              # A rule on a field itself would not run when that field is added or removed.
              # An empty string equals none, since Go clients drop it when they write an object back.
              x-kubernetes-validations:
                - rule: self.region == oldSelf.region
                  fieldPath: .region
                  message: cannot be changed; delete the Ec2Instance and create it again
                - rule: self.instanceType == oldSelf.instanceType
                  fieldPath: .instanceType
                  message: cannot be changed; delete the Ec2Instance and create it again
                - rule: self.amiId == oldSelf.amiId
                  fieldPath: .amiId
                  message: cannot be changed; delete the Ec2Instance and create it again
                - rule: self.requireIMDSv2 == oldSelf.requireIMDSv2
                  fieldPath: .requireIMDSv2
                  message: cannot be changed; delete the Ec2Instance and create it again
                - rule: >-
                    has(self.keyPair) && has(oldSelf.keyPair) ? self.keyPair == oldSelf.keyPair :
                    self.?keyPair.orValue("") == "" && oldSelf.?keyPair.orValue("") == ""
                  fieldPath: .keyPair
                  message: cannot be changed; delete the Ec2Instance and create it again
                - rule: >-
                    has(self.subnet) && has(oldSelf.subnet) ? self.subnet == oldSelf.subnet :
                    self.?subnet.orValue("") == "" && oldSelf.?subnet.orValue("") == ""
                  fieldPath: .subnet
                  message: cannot be changed; delete the Ec2Instance and create it again
                - rule: >-
                    has(self.availabilityZone) && has(oldSelf.availabilityZone) ? self.availabilityZone == oldSelf.availabilityZone :
                    self.?availabilityZone.orValue("") == "" && oldSelf.?availabilityZone.orValue("") == ""
                  fieldPath: .availabilityZone
                  message: cannot be changed; delete the Ec2Instance and create it again
                - rule: >-
                    has(self.userData) && has(oldSelf.userData) ? self.userData == oldSelf.userData :
                    self.?userData.orValue("") == "" && oldSelf.?userData.orValue("") == ""
                  fieldPath: .userData
                  message: cannot be changed; delete the Ec2Instance and create it again
                - rule: >-
                    has(self.associatePublicIP) == has(oldSelf.associatePublicIP) &&
                    (!has(self.associatePublicIP) || self.associatePublicIP == oldSelf.associatePublicIP)
                  fieldPath: .associatePublicIP
                  message: cannot be changed; delete the Ec2Instance and create it again
                - rule: >-
                    has(self.storage) == has(oldSelf.storage) &&
                    (!has(self.storage) || self.storage == oldSelf.storage)
                  fieldPath: .storage
                  message: cannot be changed; delete the Ec2Instance and create it again
              properties:
                region:
                  type: string
                  description: The AWS region, such as us-east-1.
                  pattern: '^[a-z]{2,4}(-[a-z]+)+-[0-9]{1,2}$'
                  maxLength: 32
                instanceType:
                  type: string
                  description: Such as t3.micro.
                  minLength: 1
                  maxLength: 64
                amiId:
                  type: string
                  description: The ID of the image, which must be in the region.
                  minLength: 1
                  maxLength: 2048
                keyPair:
                  type: string
                  description: The name of a key pair, for SSH.
                  maxLength: 255
                subnet:
                  type: string
                  description: The ID of a subnet. If unset, one of the default VPC.
                  maxLength: 64
                availabilityZone:
                  type: string
                  description: Such as us-east-1a. If unset, the subnet's, or EC2's choice.
                  maxLength: 64
                securityGroups:
                  type: array
                  description: >-
                    IDs of security groups, which are changed in place. If there are none, a new
                    instance gets the VPC's default group, and an existing one keeps its groups.
                  maxItems: 16
                  items:
                    type: string
                    maxLength: 255
                userData:
                  type: string
                  description: Plain text, not Base64. EC2 takes up to 16 KiB.
                  maxLength: 16384
                tags:
                  type: object
                  description: >-
                    The instance's tags, which are changed in place. Volumes get them too, at launch
                    only. EC2 allows 50, of which Troupe needs 3.
                  maxProperties: 47
                  additionalProperties:
                    type: string
                    maxLength: 256
                  x-kubernetes-validations:
                    - rule: self.all(key, !key.startsWith("troupe-") && !key.startsWith("aws:"))
                      message: keys that start with "troupe-" or "aws:" are reserved
                    - rule: self.all(key, size(key) >= 1 && size(key) <= 128)
                      message: a key must have 1 to 128 characters
                associatePublicIP:
                  type: boolean
                  description: Whether the instance gets a public address. If unset, the subnet decides.
                storage:
                  type: object
                  description: The instance's EBS volumes. All are deleted with it.
                  properties:
                    rootVolume:
                      type: object
                      description: The volume to boot from. If unset, as the image has it.
                      properties:
                        {{- include "troupe.volumeFields" . | nindent 24 }}
                    additionalVolumes:
                      type: array
                      description: Further, empty volumes.
                      maxItems: 128
                      items:
                        type: object
                        required: [size]
                        properties:
                          {{- include "troupe.volumeFields" . | nindent 26 }}
                requireIMDSv2:
                  type: boolean
                  description: If false, the instance may use version 1 of the metadata service too.
                  default: true
                replacementPolicy:
                  type: string
                  description: WhenTerminated launches another instance if this one is terminated from outside. A stopped one is never replaced.
                  enum: [Never, WhenTerminated]
                  default: Never
                deletionPolicy:
                  type: string
                  description: What deleting the object does. Delete terminates the instance, and Retain leaves it running.
                  enum: [Delete, Retain]
                  default: Delete
            status:
              type: object
              description: The instance, as EC2 last showed it. A field with no value is absent.
              properties:
                instanceId:
                  type: string
                  description: The instance's ID.
                state:
                  type: string
                  description: One of pending, running, stopping, stopped, shutting-down and terminated.
                publicIP:
                  type: string
                  description: The public IPv4 address.
                privateIP:
                  type: string
                  description: The private IPv4 address.
                publicDNS:
                  type: string
                  description: The public DNS name.
                privateDNS:
                  type: string
                  description: The private DNS name.
                launchTime:
                  type: string
                  description: When the instance was last started.
                  format: date-time
                observedGeneration:
                  type: integer
                  format: int64
                  description: The generation of the spec that this status is about.
                conditions:
                  type: array
                  description: Ready says whether the instance is running, and if not, why.
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [type]
                  items:
                    type: object
                    required: [type, status, reason, message, lastTransitionTime]
                    properties:
                      type:
                        type: string
                        description: Which condition this is.
                      status:
                        type: string
                        description: Whether it holds.
                        enum: ["True", "False", Unknown]
                      reason:
                        type: string
                        description: Why, in one word for programs.
                      message:
                        type: string
                        description: Why, for people.
                      observedGeneration:
                        type: integer
                        description: The metadata.generation that it describes.
                        format: int64
                      lastTransitionTime:
                        type: string
                        description: When the status last changed.
                        format: date-time
{{- end }}
