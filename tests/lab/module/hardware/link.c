// SPDX-License-Identifier: GPL-2.0
/* Cables: the state of a link, and the speed and width that its two ends agree on. */
#include "hardware.h"

void link_set_state(struct lab_port *port, enum ib_port_state state)
{
	bool was_active = port->state == IB_PORT_ACTIVE;

	port->state = state;
	if (state == IB_PORT_ACTIVE && !was_active) {
		port->counters.active_at = now_us();
		host_notify(port, IB_EVENT_PORT_ACTIVE);
	} else if (state != IB_PORT_ACTIVE && was_active) {
		host_notify(port, IB_EVENT_PORT_ERR);
	}
}

static void lose_link(struct lab_port *port)
{
	port->settings.link_downed++;
	if (port->settings.lost_link == LOST_LINK_CLEARS_LIDS) {
		port->assigned.lid = 0;
		port->assigned.sm_lid = 0;
	}
}

static void train_end(struct lab_port *port)
{
	struct lab_node *node = port->node;
	bool trains = port->peer && is_ethernet(port) == is_ethernet(port->peer);

	if (port->state != IB_PORT_DOWN)
		lose_link(port);
	link_set_state(port, trains ? IB_PORT_INIT : IB_PORT_DOWN);
	/* Ethernet waits for no subnet manager. */
	if (trains && is_ethernet(port))
		link_set_state(port, IB_PORT_ACTIVE);
	if (node->sw) {
		node->sw->info[SWITCH_INFO_STATE_BYTE] |= SWITCH_INFO_PORT_STATE_CHANGE;
		trap_link_changed(node);
	}
}

void link_retrain(struct lab_port *port)
{
	if (!port->peer)
		return;
	train_end(port);
	train_end(port->peer);
}

int link_plug(struct lab_port *one, struct lab_port *other)
{
	if (one->peer || other->peer || one == other)
		return -EBUSY;
	one->peer = other;
	other->peer = one;
	link_retrain(one);
	return 0;
}

void link_unplug(struct lab_port *port)
{
	struct lab_port *peer = port->peer;

	if (!peer)
		return;
	port->peer = NULL;
	peer->peer = NULL;
	train_end(port);
	train_end(peer);
}

static enum link_speed fastest(const struct lab_port *port)
{
	return min3(port->settings.speed, port->settings.speed_enabled, port->settings.cable_speed);
}

enum link_speed link_active_speed(const struct lab_port *port)
{
	return port->peer ? min(fastest(port), fastest(port->peer)) : SDR;
}

/* A set with a bit per enum link_width. Ports from before HDR have no 2x. */
u8 link_widths_up_to(const struct lab_port *port, enum link_width widest)
{
	u8 widths = GENMASK(min_t(u32, widest, port->settings.width), 0);

	if (port->settings.speed < HDR && port->settings.width != WIDTH_2X)
		widths &= ~BIT(WIDTH_2X);
	return widths;
}

static u8 usable_widths(const struct lab_port *port)
{
	return link_widths_up_to(port, min(port->settings.width_enabled, port->settings.cable_width));
}

enum link_width link_active_width(const struct lab_port *port)
{
	return __fls(usable_widths(port) & usable_widths(port->peer ?: port));
}
