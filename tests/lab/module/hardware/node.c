// SPDX-License-Identifier: GPL-2.0
/* Cards and switches as they leave the factory. */
#include <linux/pci_ids.h>
#include <linux/slab.h>

#include "hardware.h"

#define FIRST_GUID 0x0002c90300000100ULL
#define GUID_STEP 0x100
#define DEFAULT_SUBNET_PREFIX 0xfe80000000000000ULL
#define NO_ROUTE 0xff

LIST_HEAD(nodes);

static const struct node_settings card_defaults = {
	.factory = "MT4119 ConnectX5   Mellanox Technologies",
	.fw_ver = "16.35.2000",
	.board_id = "MT_0000000008",
	.device_id = 4119,
	.pci_vendor = PCI_VENDOR_ID_MELLANOX,
	.pcie_speed = PCIE_GEN5, .pcie_speed_max = PCIE_GEN5,
	.pcie_width = 16, .pcie_width_max = 16,
};

static const struct node_settings switch_defaults = {
	.factory = "SwitchIB Mellanox Technologies",
	.device_id = 52000,
};

static const struct port_settings port_defaults = {
	.speed = EDR, .speed_enabled = XDR, .cable_speed = XDR,
	.width = WIDTH_4X, .width_enabled = WIDTH_12X, .cable_width = WIDTH_12X,
};

static void port_power_on(struct lab_port *port)
{
	memset(&port->assigned, 0, sizeof(port->assigned));
	port->assigned.gid_prefix = cpu_to_be64(DEFAULT_SUBNET_PREFIX);
	/* OpenSM bounces a link on which it has to change either of these. */
	port->assigned.neighbormtu_mastersmsl = IB_MTU_4096 << 4;
	port->assigned.operationalvl_pei_peo_fpi_fpo = ONE_DATA_VL << 4;
	memset(port->pkeys, 0, sizeof(port->pkeys));
	port->pkeys[0] = cpu_to_be16(IB_DEFAULT_PKEY_FULL);
}

static int make_switch(struct lab_node *node)
{
	node->sw = kvzalloc(sizeof(*node->sw), GFP_KERNEL);
	if (!node->sw)
		return -ENOMEM;
	memset(node->sw->forwarding, NO_ROUTE, sizeof(node->sw->forwarding));
	node->ports[0].state = IB_PORT_ACTIVE;
	return 0;
}

struct lab_node *node_create(const char *name, u8 port_count, bool is_switch)
{
	static u64 next_guid = FIRST_GUID;
	struct lab_node *node;
	int number, error;

	if (!port_count || port_count == NO_ROUTE || strlen(name) >= NAME_SIZE || strpbrk(name, ":/"))
		return ERR_PTR(-EINVAL);
	if (node_find(name) || !strcmp(name, "control"))
		return ERR_PTR(-EEXIST);
	node = kvzalloc(struct_size(node, ports, port_count + 1), GFP_KERNEL);
	if (!node)
		return ERR_PTR(-ENOMEM);

	strscpy(node->name, name, NAME_SIZE);
	node->guid = next_guid;
	next_guid += GUID_STEP;
	node->settings = is_switch ? switch_defaults : card_defaults;
	node->settings.system_guid = node->guid;
	memcpy(node->settings.description, node->settings.factory, DESCRIPTION_SIZE);
	strscpy(node->settings.device, name, NAME_SIZE);
	node->port_count = port_count;
	for (number = 0; number <= port_count; number++) {
		struct lab_port *port = &node->ports[number];

		port->node = node;
		port->number = number;
		port->state = IB_PORT_DOWN;
		port->settings = port_defaults;
		port_power_on(port);
	}

	error = is_switch ? make_switch(node) : 0;
	if (!error)
		error = report_create(node);
	if (error) {
		kvfree(node->sw);
		kvfree(node);
		return ERR_PTR(error);
	}
	scoped_guard(spinlock_irqsave, &iblab_lock)
		list_add_tail(&node->list, &nodes);
	return node;
}

struct lab_node *node_find(const char *name)
{
	struct lab_node *node;

	list_for_each_entry(node, &nodes, list)
		if (!strcmp(node->name, name))
			return node;
	return NULL;
}

/* A firmware reset forgets the description, the counters and all that the SM set, and bounces the links. */
void node_reset(struct lab_node *card)
{
	struct lab_port *port;

	guard(spinlock_irqsave)(&iblab_lock);
	memcpy(card->settings.description, card->settings.factory, DESCRIPTION_SIZE);
	for_each_port(port, card) {
		port_power_on(port);
		link_retrain(port);
		port->settings.link_downed = 0;
	}
}

void nodes_destroy(void)
{
	struct lab_node *node, *next;

	list_for_each_entry(node, &nodes, list)
		detach_driver(node);
	list_for_each_entry_safe(node, next, &nodes, list) {
		kvfree(node->sw);
		kvfree(node);
	}
}
