package oci

// SetOpposites turns exactly these switches of package opposite on for a compartment's load balancers,
// present and future. An empty compartmentID stands for every compartment.
func (e *Emulator) SetOpposites(compartmentID string, names ...string) error {
	e.mutex.Lock() // So that no call sees a switch move.
	defer e.mutex.Unlock()
	return e.opposites.Set(compartmentID, names...)
}
