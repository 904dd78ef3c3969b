package queue

import "time"

// Meter is one of GitHub's hourly limits. Its Limit is zero where there is none, or before GitHub has said.
type Meter struct {
	Limit, Remaining int
	Reset            time.Time
}

// Quota is what is left of the token's limits.
type Quota struct {
	At               time.Time // when this was counted
	Requests, Points Meter     // of REST, and of GraphQL
	Writes           int       // that are known from the last hour
	Room             int       // writes that can go out before one has to wait
}

// Cost is an amount of the hourly limits.
type Cost struct{ Requests, Points int }

// Less is the difference.
func (c Cost) Less(o Cost) Cost { return Cost{c.Requests - o.Requests, c.Points - o.Points} }
