package owners

// Files lists the changed paths, in order.
func (c *Change) Files() []string { return c.files }
