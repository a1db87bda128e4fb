#!/usr/bin/env bash
# `kubectl belay`: turns kubectl's flags into a run of the kubernetes deployment.
set -euo pipefail

usage() {
    cat <<'EOF'
Finds what is wrong in a cluster, and writes a runbook. It changes nothing.

Usage:
  kubectl belay [TYPE/NAME | TYPE NAME | QUESTION] [flags]

Examples:
  kubectl belay -n shop deploy/checkout
  kubectl belay -A -o json
  kubectl belay --model none "why is web pending?"

Flags:
  -n, --namespace NAME     -A, --all-namespaces     --context NAME     --kubeconfig FILE
  -o, --output json        Print the runbook as JSON
      --snapshot PATH      Read kubectl's saved output in place of a cluster
      --model NAME         PROVIDER/NAME, or none; --base-url URL gives its server
  -m, --manifest FILE      A manifest that extends kubernetes
EOF
}

die() {
    echo "kubectl belay: $*; see \`kubectl belay --help\`" >&2
    exit 2
}

# As a JSON string, so that a context named 123 stays text.
set_config() {
    local escaped=${2//\\/\\\\}
    options+=("--set=kubernetes.$1=\"${escaped//\"/\\\"}\"")
}

manifest=kubernetes namespace='' all_namespaces=false options=() words=()
while (($# > 0)); do
    flag=$1
    shift
    case $flag in
    -h | --help) usage && exit ;;
    -A | --all-namespaces | --all-namespaces=true) all_namespaces=true && continue ;;
    --) words+=("$@") && break ;;
    --*=* | -[nom]=*) set -- "${flag#*=}" "$@" && flag=${flag%%=*} ;;
    -[nom]?*) set -- "${flag:2}" "$@" && flag=${flag:0:2} ;;
    -*) ;;
    *) words+=("$flag") && continue ;;
    esac
    case $flag in
    -n | --namespace) namespace=${1-} ;;
    -o | --output) options+=("--output=${1-}") ;;
    -m | --manifest) manifest=${1-} ;;
    --context | --kubeconfig | --snapshot) set_config "${flag#--}" "${1-}" ;;
    --model | --base-url) options+=("$flag=${1-}") ;;
    *) die "unknown flag $flag" ;;
    esac
    [[ -n ${1-} ]] || die "$flag needs a value"
    shift
done
[[ $namespace =~ ^[a-z0-9-]*$ ]] || die "\"$namespace\" is not a namespace's name"

types='po|pod|deploy|deployment|rs|replicaset|sts|statefulset|ds|daemonset|job|cj|cronjob|svc|service'
types+='|ing|ingress|pvc|persistentvolumeclaim|hpa|horizontalpodautoscaler|pdb|poddisruptionbudget'
types+='|no|node|ns|namespace'
if ((${#words[@]} == 0)); then
    question='What is wrong?'
elif ((${#words[@]} == 2)) && [[ ${words[0],,} =~ ^($types)(e?s)?$ ]]; then
    question="What is wrong with ${words[0]}/${words[1]}?"
elif [[ ${words[*]} != *' '* ]]; then
    question="What is wrong with ${words[0]}?"
else
    question=${words[*]}
fi
if $all_namespaces; then
    question="In all namespaces: $question"
elif [[ -n $namespace ]]; then
    question="Namespace: $namespace. $question"
fi

[[ -t 0 ]] || exec </dev/null # What a script pipes past it is not part of the question.
belay=$(dirname "$(readlink -f "$0")")/belay
exec "$belay" run -m "$manifest" "${options[@]}" -- "$question"
