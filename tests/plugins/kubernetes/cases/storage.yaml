# Claims that have no volume.
verdicts:
- &claim {refuted: healthy, inconclusive: volume_mount_failed}
- &pod_waits {refuted: healthy insufficient_resources placement_mismatch, inconclusive: dependency_failing}
- &mounts {<<: *unplaced, spec: {nodeName: null, volumes: [persistentVolumeClaim: {claimName: data}]}}
- &unbound {reason: FailedScheduling, message: "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims."}
- &absent {reason: FailedScheduling, message: '0/1 nodes are available: persistentvolumeclaim "data" not found.'}
- &fast {spec: {storageClassName: fast}}
- &taken {spec: {claimRef: {namespace: shop, name: other}}, status: {phase: Bound}}

cases:
  a class that does not exist:
    objects: [Claim: *fast]
    <<: *claim
    confirmed: volume_unbound/storage_class_unmatched
    findings: []
  a volume of another class:
    objects: [Claim: {}, Volume: *fast]
    <<: *claim
    confirmed: volume_unbound/storage_class_unmatched
  a volume that is too small, for a pod:
    objects: [Pod: *mounts, Event: *unbound, Claim: {}, Volume: &small {spec: {capacity: {storage: 1Gi}}}]
    <<: *pod_waits
    confirmed: volume_unbound/volume_too_small
    findings: [PersistentVolumeClaim/data volume_unbound]
  a volume with another access mode:
    objects: [Claim: {}, Volume: {spec: {accessModes: [ReadOnlyMany]}}]
    <<: *claim
    confirmed: volume_unbound/access_mode_unmatched
  a block volume:
    objects: [Claim: {}, Volume: {spec: {volumeMode: Block}}]
    <<: *claim
    confirmed: volume_unbound/volume_mode_unmatched
  a volume without the labels:
    objects: [Claim: {spec: {selector: {matchLabels: {tier: gold}}}}, Volume: {}]
    <<: *claim
    confirmed: volume_unbound/volume_selector_unmatched
  its own volume is taken, whatever another lacks:
    objects: [Claim: {}, Volume: {<<: *taken, metadata: {name: data-pv}}, Volume: *small]
    <<: *claim
    confirmed: volume_unbound/volume_taken
  two volumes that fail in different ways:
    objects: [Claim: {}, Volume: *small, Volume: {metadata: {name: raw}, spec: {volumeMode: Block}}]
    <<: *claim
    confirmed: volume_unbound
  a provisioner that fails:
    objects: [Claim: *fast, StorageClass: {}, ClaimEvent: {reason: ProvisioningFailed, message: "rpc error: disk quota exceeded"}]
    <<: *claim
    confirmed: volume_unbound/provisioning_failed
  a provisioner that never answers:
    objects: [Claim: *fast, StorageClass: {}, ClaimEvent: {reason: ExternalProvisioning, message: Waiting for a volume, count: 40}]
    <<: *claim
    confirmed: volume_unbound/provisioner_missing
  a provisioner at work:
    objects: [Pod: *mounts, Claim: *fast, StorageClass: {}, ClaimEvent: {reason: Provisioning, message: External provisioner is provisioning volume}]
    <<: *pod_waits
    confirmed: volume_unbound
    findings: []
  a claim that waits for its first pod:
    objects: [Claim: *fast, StorageClass: &late {volumeBindingMode: WaitForFirstConsumer}, ClaimEvent: {reason: WaitForFirstConsumer}]
    confirmed: volume_unbound/awaiting_first_pod
    refuted: ""
    inconclusive: healthy
    findings: []
  the same with a local volume that fits:
    objects: [Claim: *fast, StorageClass: {<<: *late, provisioner: kubernetes.io/no-provisioner}, Volume: *fast, ClaimEvent: {reason: WaitForFirstConsumer}]
    confirmed: volume_unbound/awaiting_first_pod
    refuted: ""
    inconclusive: healthy
    findings: []
  such a claim is not why its pod waits:
    objects: [Pod: *mounts, Claim: *fast, StorageClass: *late]
    confirmed: ""
    refuted: healthy
    inconclusive: volume_unbound
    findings: []
  nor if the pod has no room:
    objects: [Pod: *mounts, Claim: *fast, StorageClass: *late, Event: {reason: FailedScheduling, message: "0/1 nodes are available: 1 Insufficient cpu."}]
    confirmed: insufficient_resources/insufficient_cpu
    refuted: healthy volume_unbound
    inconclusive: dependency_failing
    findings: [Pod/web insufficient_resources]
  a class that exists only as the name on a volume:
    objects: [Claim: *fast, Volume: {spec: {storageClassName: fast, capacity: {storage: 1Gi}}}]
    <<: *claim
    confirmed: volume_unbound/volume_too_small
  a volume that fits and is about to be bound:
    objects: [Claim: {}, Volume: {}]
    <<: *claim
    confirmed: volume_unbound
    findings: []
  a volume that is gone:
    objects: [Claim: {status: {phase: Lost}}]
    confirmed: volume_unbound/volume_lost
    refuted: healthy
    inconclusive: volume_mount_failed
  a claim that does not exist:
    objects: [Pod: *mounts, Event: *absent, ResourceQuota: &one_left {status: {hard: {requests.storage: 10Gi}, used: {requests.storage: 9Gi}}}]
    <<: *pod_waits
    confirmed: volume_unbound/claim_missing
    findings: [Pod/web volume_unbound]
  a claim whose volume the quota has no room for:
    objects: [Pod: *mounts, Event: *absent, ResourceQuota: *one_left, Volume: {metadata: {name: data-pv}}]
    <<: *pod_waits
    confirmed: quota_exceeded/storage_quota volume_unbound/claim_missing
    findings: [Pod/web quota_exceeded]
  the same for a quota on the volume's class:
    objects:
    - Pod: *mounts
    - Event: *absent
    - ResourceQuota: {status: {hard: {fast.storageclass.storage.k8s.io/requests.storage: 1Gi}, used: {fast.storageclass.storage.k8s.io/requests.storage: "0"}}}
    - Volume: {<<: *fast, metadata: {name: data-pv}}
    <<: *pod_waits
    confirmed: quota_exceeded/storage_quota volume_unbound/claim_missing
  a claim that a full quota has refused:
    objects: [Pod: *mounts, Event: *absent, ResourceQuota: {status: {hard: {persistentvolumeclaims: "2"}, used: {persistentvolumeclaims: "2"}}}]
    <<: *pod_waits
    confirmed: quota_exceeded/storage_quota volume_unbound/claim_missing
  a claim that was not read:
    unread: [PersistentVolumeClaim]
    objects: [Pod: {spec: {volumes: [persistentVolumeClaim: {claimName: data}]}, status: *creating}]
    confirmed: ""
    refuted: healthy
    inconclusive: volume_unbound
