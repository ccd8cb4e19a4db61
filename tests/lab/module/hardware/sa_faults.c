// SPDX-License-Identifier: GPL-2.0
/* Counts a port's SA requests, and stands in for the SAs that OpenSM cannot play. */
#include <rdma/ib_sa.h>

#include "hardware.h"

#define SA_STATUS_NO_RECORDS 0x0300

/* The acknowledgements of a long reply look like requests, but for their RMPP header. */
static bool is_sa_request(const struct packet *packet)
{
	const struct ib_rmpp_hdr *rmpp = &((const struct ib_rmpp_mad *)&packet->mad)->rmpp_hdr;

	if (packet->header.mgmt_class != IB_MGMT_CLASS_SUBN_ADM || packet->header.method & IB_MGMT_METHOD_RESP)
		return false;
	return !(rmpp->rmpp_rtime_flags & IB_MGMT_RMPP_FLAG_ACTIVE) || rmpp->rmpp_type == IB_MGMT_RMPP_TYPE_DATA;
}

/* An SA's error reply echoes the request. */
static void refuse(struct lab_port *port, struct packet *packet, u16 status)
{
	int pkey_index = 0;

	while (pkey_index < PKEY_COUNT - 1 && be16_to_cpu(port->pkeys[pkey_index]) != packet->pkey)
		pkey_index++;
	turn_around(packet);
	packet->header.status = cpu_to_be16(status);
	host_receive(port, packet, pkey_index);
}

/* Returns true if the packet was lost or answered here, and so never reaches the real SA. */
bool sa_fault_takes(struct lab_port *port, struct packet *packet)
{
	u16 attribute = be16_to_cpu(packet->header.attr_id);
	bool about_a_node = attribute == IB_SA_ATTR_NODE_REC || attribute == IB_SA_ATTR_PORT_INFO_REC;

	if (!is_sa_request(packet))
		return false;

	/* Apart, because the kernel asks for ClassPortInfo by itself whenever a port comes up. */
	if (attribute == IB_SA_ATTR_CLASS_PORTINFO) {
		port->counters.sa_probes++;
	} else {
		port->counters.sa_queries++;
		if (take_one(&port->settings.lose_sa_queries))
			return true;
	}

	switch (port->settings.sa) {
	case SA_SILENT:
		return true;
	case SA_DISTRUSTFUL:
		return about_a_node;
	case SA_REROUTING:
		return attribute != IB_SA_ATTR_CLASS_PORTINFO;
	case SA_OFF:
		refuse(port, packet, IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
		return true;
	case SA_BUSY:
		refuse(port, packet, IB_MGMT_MAD_STATUS_BUSY);
		return true;
	case SA_NO_RECORD:
		if (!about_a_node || packet->header.method != IB_MGMT_METHOD_GET)
			return false;
		refuse(port, packet, SA_STATUS_NO_RECORDS);
		return true;
	default:
		return false;
	}
}
