grafitetab(5)

; SPDX-License-Identifier: MIT

# NAME

grafitetab - the dm-grafite devices to open at boot

# SYNOPSIS

_/etc/grafitetab_

# DESCRIPTION

Each line is _NAME_ _DEVICE_ [_OPTION_,...], with blanks between the fields. A
field that starts with # begins a comment. systemd makes each line a unit,
grafite@_NAME_.service, that runs *grafitectl open* before the local
filesystems are mounted, and *grafitectl close* after they are unmounted.

A device is a path in /dev, PARTUUID=_id_ or PARTLABEL=_label_. Fields have only
letters, digits and #+-.:=@\_/. A line that cannot be read is left out, and
reported in the kernel's log. After a change, run *systemctl daemon-reload*.

# OPTIONS

*files*, *read-only*, *metadata*=_DEVICE_, *max-memory*=_SIZE_, *user-memory*=_SIZE_, *plain-reads*=_MODE_
	As for *grafitectl open*.

*nofail*
	The boot neither waits for this device nor fails without it.

# EXAMPLE

```
store  /dev/disk/by-id/nvme-disk1  max-memory=4G
srv    PARTLABEL=srv               files,nofail
```

# SEE ALSO

*grafitectl*(8), *crypttab*(5), *fstab*(5)
