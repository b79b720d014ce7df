"""All that is known of particular programs: one file or folder for each, which `registry` finds."""
