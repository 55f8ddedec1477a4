# The extension holds what ndsift.capi declares, so that a process has one thread setting.
include "capi.pxd"
