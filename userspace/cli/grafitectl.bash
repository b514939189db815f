# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completion for grafitectl. Commands and options come from its --help.

_grafitectl_commands() {
	"$1" --help 2>/dev/null | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
}

_grafitectl_devices() {
	local node
	for node in /dev/mapper/*; do
		[ ! -b "$node" ] || echo "${node##*/}"
	done
}

# Prints the candidates for word $2, which follows $3. Fails where any file will do.
_grafitectl_words() {
	local command=${COMP_WORDS[1]} help
	if [ "$COMP_CWORD" = 1 ]; then
		_grafitectl_commands "$1"
		echo --help --version
		return
	fi
	help=$("$1" "$command" --help 2>/dev/null)
	case $3 in
	--format) echo text u64le sosd && return ;;
	--type) echo u64 i64 time ip bytes string && return ;;
	--encoding) echo raw hex escaped && return ;;
	--cut) echo none all / /+8 && return ;;
	--group-type) echo u64 name && return ;;
	--separator) echo tab space none && return ;;
	--plain-reads) echo off observe on && return ;;
	-o | --output | --metadata) return 1 ;;
	--*)
		[[ $help != *"  $3 FILE"* ]] || return 1
		[[ $help != *"  $3 "[A-Z]* ]] || return 0
		;;
	esac
	if [[ $2 == -* ]]; then
		sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p' <<<"$help"
	elif [ "$COMP_CWORD" = 2 ] && [[ $help =~ grafitectl\ $command\ \[?(NAME|STORE) ]]; then
		# A path is a directory, or a device's node.
		[[ $2 != [./~]* ]] || return 1
		_grafitectl_devices
	else
		return 1
	fi
}

_grafitectl() {
	local words word
	COMPREPLY=()
	if ! words=$(_grafitectl_words "$@"); then
		compopt -o default
		return
	fi
	for word in $words; do
		[[ $word != "$2"* ]] || COMPREPLY+=("$word")
	done
}

complete -F _grafitectl grafitectl
