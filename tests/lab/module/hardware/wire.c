// SPDX-License-Identifier: GPL-2.0
/* Carries a packet to its destination, by directed route or by the forwarding tables that the SM set. */
#include "hardware.h"

static struct lab_port *far_end(struct lab_port *port)
{
	return port->state == IB_PORT_DOWN || is_ethernet(port) ? NULL : port->peer;
}

static struct lab_port *switch_exit(struct lab_node *node, u8 number)
{
	return node->sw && number && number <= node->port_count ? &node->ports[number] : NULL;
}

/*
 * The sender has already moved hop_ptr to its first link, and the receiver takes the last step,
 * as the kernel's core/smi.c expects. Routes that are partly by LID are not modelled.
 */
static struct lab_port *follow_directed_route(struct lab_port *port, struct ib_smp *smp)
{
	bool returning = ib_get_smp_direction(smp);

	if (smp->hop_cnt >= IB_SMP_MAX_PATH_HOPS || !smp->hop_ptr || smp->hop_ptr > smp->hop_cnt)
		return NULL;
	while (port && (port = far_end(port))) {
		if (returning) {
			if (smp->hop_ptr == 1)
				return port;
			port = switch_exit(port->node, smp->return_path[--smp->hop_ptr]);
		} else {
			smp->return_path[smp->hop_ptr] = port->number;
			if (smp->hop_ptr == smp->hop_cnt)
				return port;
			port = switch_exit(port->node, smp->initial_path[++smp->hop_ptr]);
		}
	}
	return NULL;
}

static bool has_lid(const struct lab_port *port, u16 lid)
{
	return port_lid(port->node->sw ? &port->node->ports[0] : port) == lid;
}

static struct lab_port *follow_lid(struct lab_port *port, const struct packet *packet)
{
	int hop;

	if (!packet->dlid || packet->dlid >= FORWARDING_TABLE_SIZE)
		return NULL;
	for (hop = 0; port && hop < IB_SMP_MAX_PATH_HOPS; hop++) {
		struct switch_state *sw = port->node->sw;

		if (has_lid(port, packet->dlid))
			return port;
		if (sw)
			port = switch_exit(port->node, sw->forwarding[packet->dlid]);
		else if (hop)
			return NULL;
		/* Only subnet management crosses a link that is not Active. */
		if (!port || (packet->qp != 0 && port->state != IB_PORT_ACTIVE))
			return NULL;
		port = far_end(port);
	}
	return NULL;
}

/* Two P_Keys match if they are of one partition and at least one is a full member. */
static int matching_pkey_index(const struct lab_port *port, u16 pkey)
{
	int index;

	for (index = 0; index < PKEY_COUNT; index++) {
		u16 own = be16_to_cpu(port->pkeys[index]);

		if (own & ~PKEY_FULL_MEMBER && !((own ^ pkey) & ~PKEY_FULL_MEMBER) &&
		    (own | pkey) & PKEY_FULL_MEMBER)
			return index;
	}
	return -1;
}

static void arrive(struct lab_port *port, struct packet *packet)
{
	int pkey_index = packet->qp == 0 ? 0 : matching_pkey_index(port, packet->pkey);

	if (packet->qp == 0 && iblab_answer_smp(port, &packet->smp)) {
		swap(packet->slid, packet->dlid);
		wire_send(port, packet);
	} else if (pkey_index >= 0 && !node_records_take_reply(port, packet, pkey_index)) {
		host_receive(port, packet, pkey_index);
	}
}

/* What cannot be delivered vanishes. The packet is overwritten by any reply to it. */
void wire_send(struct lab_port *from, struct packet *packet)
{
	struct lab_port *to;

	/* Subnet management is local to its subnet, and takes no global route header. */
	if (packet->qp == 0 && packet->has_grh)
		return;
	if (packet->header.mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE) {
		packet->slid = PERMISSIVE_LID;
		to = follow_directed_route(from, &packet->smp);
	} else {
		to = follow_lid(from, packet);
	}
	if (!to)
		return;
	if (packet->header.mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED && packet->header.method == IB_MGMT_METHOD_GET &&
	    to->settings.lid_smps != LID_SMPS_WORK)
		return;
	if (packet->qp == 0 && packet->header.method == IB_MGMT_METHOD_GET &&
	    packet->header.attr_id == IB_SMP_ATTR_NODE_DESC && take_one(&to->node->settings.lose_name_reads))
		return;
	arrive(to, packet);
}
