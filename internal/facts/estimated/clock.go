package estimated

import "xladump/internal/hlo"

// usage is what a run of a computation takes: so much time, in which each lane is busy for a part.
type usage struct {
	seconds float64
	busy    [lanes]float64
}

func (u *usage) add(other usage, times float64) {
	u.seconds = min(u.seconds+float64(times*other.seconds), hlo.MaxSize)
	for l := range u.busy {
		u.busy[l] = min(u.busy[l]+float64(times*other.busy[l]), hlo.MaxSize)
	}
}

// trip is a transfer in one run of its computation.
type trip struct {
	passage
	left    float64 // of its time on the lane
	exposed float64
	over    bool

	began, ended float64 // when it got the lane, and gave it up
	carried      float64 // the part of it that lies in the loop's next turn
}

// clock plays one run of a computation. Each lane serves its transfers in the order of their starts.
type clock struct {
	usage
	queues [lanes][]*trip
}

func (c *clock) start(t *trip) {
	t.left = t.seconds
	t.began = c.seconds
	c.busy[t.lane] += t.seconds
	c.queues[t.lane] = append(c.queues[t.lane], t)
}

// pass lets work go by, behind which the queues move on whenever that work does not use their lane itself.
func (c *clock) pass(work usage) {
	c.add(work, 1)
	for l := range lanes {
		c.drain(l, work.seconds-work.busy[l], work.seconds)
	}
}

// drain gives a queue some seconds, which are spread evenly over a time that has just passed.
func (c *clock) drain(l lane, seconds, passed float64) {
	given := seconds
	for seconds > 0 && len(c.queues[l]) > 0 {
		head := c.queues[l][0]
		if head.left > seconds {
			head.left -= seconds
			return
		}
		seconds -= head.left
		c.pop(l, c.seconds-float64(passed*(seconds/given)))
	}
}

func (c *clock) pop(l lane, at float64) {
	c.queues[l][0].over = true
	c.queues[l][0].ended = at
	c.queues[l] = c.queues[l][1:]
	if len(c.queues[l]) > 0 {
		c.queues[l][0].began = at
	}
}

// await waits for a transfer. The wait goes to whichever transfer holds the lane meanwhile, so none is exposed for longer than it takes.
func (c *clock) await(t *trip) {
	for !t.over {
		head := c.queues[t.lane][0]
		head.exposed = head.left
		c.seconds += head.exposed
		c.pop(t.lane, c.seconds)
		for l := range lanes {
			if l != t.lane {
				c.drain(l, head.exposed, head.exposed)
			}
		}
	}
}

// finish waits for all that is under way, after letting it hide behind the beginning of the loop's next turn.
func (c *clock) finish(nextTurn usage) {
	for l := range lanes {
		for _, t := range c.queues[l] {
			t.carried = t.left
		}
		c.drain(l, nextTurn.seconds-nextTurn.busy[l], 0)
		for _, t := range c.queues[l] {
			t.carried -= t.left
		}
	}
	for l := range lanes {
		if queue := c.queues[l]; len(queue) > 0 {
			c.await(queue[len(queue)-1])
		}
	}
}
