package plan

// Listen joins a channel.
type Listen struct{ Channel string }

// Unlisten leaves a channel, or all if Channel is empty.
type Unlisten struct{ Channel string }

// Notify sends a notification.
type Notify struct{ Channel, Payload string }

func (*Listen) statement()   {}
func (*Unlisten) statement() {}
func (*Notify) statement()   {}
