"""All that is known of particular programs: one file or folder for each, which `registry` finds.

No hook or plug-in is installed in an agent, since a managed setting can turn that into a failure to start.
"""
