"""An SSH agent (draft-ietf-sshm-ssh-agent) that lists a user's keys and has the device sign with them."""
