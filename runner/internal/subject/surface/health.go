package surface

// Health is what a CLI's doctor reports. What it leaves out is empty.
type Health struct {
	// IsObject says that the output is one JSON object, and HoldsJSON that there is JSON anywhere in it.
	IsObject, HoldsJSON bool
	// Vendor is what it says of the vendor, which may mean either of the two or neither.
	Vendor                 string
	Reachable, Unreachable bool
	// Praise is where it calls the credential good.
	Praise string
	// ConfigFile is a file, and the others are folders.
	ConfigFile, Config, Store, State, Cache string
}
