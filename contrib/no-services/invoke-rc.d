#!/bin/sh
# Takes the place of the command of this name while install-packages runs, so that no service starts.
exit 0
