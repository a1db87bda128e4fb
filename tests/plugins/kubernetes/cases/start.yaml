# Pods that have a node, and whose containers cannot start.
verdicts:
- &blocked {refuted: healthy app_crash insufficient_resources, inconclusive: dependency_failing}
- &open {confirmed: "", refuted: healthy insufficient_resources}

cases:
  a tag that does not exist:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: 'failed to resolve reference "example.com/web:9": example.com/web:9: not found'}}}}
    <<: *blocked
    confirmed: image_pull_failed/image_not_found
  a registry with no DNS entry:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: 'dial tcp: lookup registry.example on 10.0.0.2:53: no such host'}}}}
    <<: *blocked
    confirmed: image_pull_failed/registry_unresolved
  a token server that does not answer:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: 'failed to authorize: failed to fetch anonymous token: dial tcp 192.0.2.1:443: i/o timeout'}}}}
    <<: *blocked
    confirmed: image_pull_failed/registry_unreachable
  a private image:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: 'failed to authorize: failed to fetch anonymous token: unexpected status: 403 Forbidden'}}}}
    <<: *blocked
    confirmed: image_pull_failed/pull_unauthorized
  too many pulls:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: '429 Too Many Requests - Server message: toomanyrequests'}}}}
    <<: *blocked
    confirmed: image_pull_failed/pull_rate_limited
  an image name in capitals:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: InvalidImageName, message: 'invalid reference format: repository name must be lowercase'}}}}
    <<: *blocked
    confirmed: image_pull_failed/invalid_image_name
  an image that was never loaded onto the node:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImageNeverPull, message: 'Container image "web:dev" is not present with pull policy of Never'}}}}
    <<: *blocked
    confirmed: image_pull_failed/pull_disabled
  an image for another platform:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: 'no match for platform in manifest: not found'}}}}
    <<: *blocked
    confirmed: image_pull_failed/wrong_platform
  Docker Hub does not say why it refuses:
    objects:
    - Pod: {container: {image: "acme/web"}, containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: 'pull access denied, repository does not exist or may require authorization'}}}}
    <<: *blocked
    confirmed: image_pull_failed
  but an official image is never private:
    objects:
    - Pod: {container: {image: "ngnix:1"}, containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: 'pull access denied, repository does not exist or may require authorization'}}}}
    <<: *blocked
    confirmed: image_pull_failed/image_not_found
  and a missing pull secret is reported:
    objects:
    - Pod: {container: {image: "acme/web"}, containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: 'pull access denied, repository does not exist or may require authorization'}}}}
    - Event: {reason: FailedToRetrieveImagePullSecret, message: Unable to retrieve some image pull secrets (hub)}
    <<: *blocked
    confirmed: image_pull_failed/pull_unauthorized
  another registry says that it got no credentials:
    objects:
    - Pod: {container: {image: "registry.example/web"}, containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: 'pull access denied, repository does not exist or may require authorization: authorization failed: no basic auth credentials'}}}}
    <<: *blocked
    confirmed: image_pull_failed/pull_unauthorized
  one credential finds no such tag, and another is refused:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: '[rpc error: code = NotFound desc = failed to resolve reference: example.com/web:9: not found, failed to authorize: failed to fetch anonymous token: unexpected status: 401 Unauthorized]'}}}}
    <<: *blocked
    confirmed: image_pull_failed/image_not_found
  a mirror does not say why it refuses:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: ErrImagePull, message: 'HEAD request to https://mirror.example/v2/web/manifests/1?ns=docker.io: 403 Forbidden'}}}}
    <<: *blocked
    confirmed: image_pull_failed

  a variable from a missing Secret:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: CreateContainerConfigError, message: 'secret "db" not found'}}}}
    <<: *blocked
    confirmed: missing_config/secret_missing
  a variable from a missing key:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: CreateContainerConfigError, message: 'couldn''t find key URL in ConfigMap shop/settings'}}}}
    <<: *blocked
    confirmed: missing_config/key_missing
  a config error that is about the user id:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: CreateContainerConfigError, message: 'container has runAsNonRoot and image will run as root'}}}}
    <<: *blocked
    confirmed: start_blocked/runs_as_root
  CRI-O finds no program:
    objects:
    - Pod: {containerStatus: {ready: false, state: {running: null, waiting: {reason: CreateContainerError, message: 'container create failed: executable file `serve` not found in $PATH'}}}}
    <<: *blocked
    confirmed: bad_command/command_not_found
  too little memory to start:
    objects: [Pod: {containerStatus: {<<: *loop, lastState: {terminated: {exitCode: 128, reason: StartError, message: "container init was OOM-killed (memory limit too low?)"}}}}]
    <<: *blocked
    confirmed: oom_killed/memory_limit
  a mount that fails at the start:
    objects: [Pod: {containerStatus: {<<: *loop, lastState: {terminated: {exitCode: 128, reason: StartError, message: "error mounting /data: no such file or directory"}}}}]
    <<: *blocked
    confirmed: start_blocked/container_create_failed
  a postStart hook that fails:
    objects:
    - Pod: {container: {lifecycle: {postStart: {exec: {command: [warm]}}}}, containerStatus: *crashed}
    - Event: {reason: FailedPostStartHook, message: PostStartHook failed}
    confirmed: start_blocked/post_start_hook_failed
    refuted: healthy oom_killed
    inconclusive: app_crash
  an init container that waits for a server:
    objects:
    - Pod: &initializing
        spec: {initContainers: [name: wait]}
        status: {<<: *creating, initContainerStatuses: [{name: wait, <<: *unready}]}
    logs: {web/wait: "nc: bad address 'db.example.com'\nnc: bad address 'db.example.com'\nnc: bad address 'db.example.com'"}
    <<: *blocked
    confirmed: start_blocked/init_container_waiting
  an init container that migrates:
    objects: [Pod: *initializing]
    logs: {web/wait: "applied 41 of 90"}
    <<: *open
    inconclusive: start_blocked

  a volume from a missing ConfigMap:
    objects:
    - Pod: {status: *creating}
    - Event: {reason: FailedMount, message: 'MountVolume.SetUp failed for volume "c" : configmap "settings" not found'}
    <<: *blocked
    confirmed: missing_config/configmap_missing
  a volume that another node has:
    objects:
    - Pod: {status: *creating}
    - Event: {reason: FailedAttachVolume, message: 'Multi-Attach error for volume "pvc-1"'}
    <<: *blocked
    confirmed: volume_mount_failed/attached_elsewhere
  a disk that cannot be attached:
    objects:
    - Pod: {status: *creating}
    - Event: {reason: FailedAttachVolume, message: 'AttachVolume.Attach failed for volume "pvc-1" : rpc error'}
    <<: *blocked
    confirmed: volume_mount_failed/attach_failed
  a share that cannot be mounted:
    objects:
    - Pod: {status: *creating}
    - Event: {reason: FailedMount, message: 'MountVolume.SetUp failed for volume "nfs" : mount failed: exit status 32'}
    <<: *blocked
    confirmed: volume_mount_failed/mount_failed
  no address left for the pod:
    objects:
    - Pod: {status: *creating}
    - Event: {reason: FailedCreatePodSandBox, message: 'failed to setup network for sandbox: failed to assign an IP address'}
    <<: *blocked
    confirmed: start_blocked/network_setup_failed
  a runtime that breaks off:
    objects:
    - Pod: {status: *creating}
    - Event: {reason: FailedCreatePodSandBox, message: 'runc create failed: read init-p: connection reset by peer'}
    <<: *blocked
    confirmed: start_blocked/sandbox_failed
  the same, with a limit too small for the runtime:
    objects:
    - Pod: {container: {resources: {limits: {memory: 4Mi}}}, status: *creating}
    - Event: {reason: FailedCreatePodSandBox, message: 'runc create failed: read init-p: connection reset by peer'}
    <<: *blocked
    confirmed: oom_killed/memory_limit
  a volume that was missing until the pull began:
    objects:
    - Pod: {status: *creating}
    - Event: {reason: FailedMount, message: secret "tls" not found}
    - Event: {reason: Pulling, lastTimestamp: "2026-01-05T11:59:30Z"}
    <<: *open
    inconclusive: missing_config
  a kubelet that was slow to see a ConfigMap:
    objects:
    - Pod: {status: *creating}
    - Event: {reason: FailedMount, message: 'MountVolume.SetUp failed for volume "c" : failed to sync configmap cache: timed out waiting for the condition'}
    <<: *blocked
    confirmed: volume_mount_failed/mount_failed
    findings: []
