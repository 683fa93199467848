package dump

import "xladump/internal/diag"

// The diagnostics of this package.
const (
	// AmbiguousModule means that the name fits several modules. The message lists them.
	AmbiguousModule diag.Code = "ambiguous-module"
	// DamagedArchive means that an archive, a saved log or a graph file is cut short or corrupt. What lies before the damage was
	// read.
	DamagedArchive diag.Code = "damaged-archive"
	// EncryptedArchive means that files in the zip are protected by a password, and cannot be read.
	EncryptedArchive diag.Code = "encrypted-archive"
	// ModuleLimit means that XLA stopped dumping at `--xla_dump_max_hlo_modules`, so later compilations are missing.
	ModuleLimit diag.Code = "module-limit"
	// NoDump means that the path does not exist, or holds nothing that XLA dumped.
	NoDump diag.Code = "no-dump"
	// NoSuchModule means that no module of the dump has this name or id. The message lists those that it has.
	NoSuchModule diag.Code = "no-such-module"
	// NoRoom means that the archive cannot be unpacked into a temporary file. Set `TMPDIR` to a folder with room.
	NoRoom diag.Code = "no-room"
	// SeveralProcesses means that several processes wrote to one folder, so a module id is used twice.
	SeveralProcesses diag.Code = "several-processes"
	// SeveralProfiles means that the folder has several recordings of the profiler, and the latest was used.
	SeveralProfiles diag.Code = "several-profiles"
	// UnknownProtoField means that a proto has fields from a newer XLA. They count as a difference from the same program as text.
	UnknownProtoField diag.Code = "unknown-proto-field"
	// UnreadProfile means that a profile cannot be read, so it gives no measured time.
	UnreadProfile diag.Code = "unread-profile"
	// UndecodedName means that a file was left out because its name is almost, but not quite, that of a snapshot. It may have been
	// renamed.
	UndecodedName diag.Code = "undecoded-name"
	// UnpackLimit means that the archive unpacks to more bytes than are allowed.
	UnpackLimit diag.Code = "unpack-limit"
	// UnreadFolder means that a part of the folder was not read. The message says which part, and why.
	UnreadFolder diag.Code = "unread-folder"
)
