"""What the command-line front ends share: a command's streams, its exit statuses, and showing it a session."""
