/* SPDX-License-Identifier: GPL-2.0 */
#ifndef IBLAB_DRIVER_H
#define IBLAB_DRIVER_H

#include "../iblab.h"

#if HAVE_LINUX(6, 1)
typedef u32 port_number;
#else
typedef u8 port_number;
#endif

#define MANAGEMENT_QPS 2

/* One RDMA device: a card's own, or its SMI sub-device. */
struct card_device {
	struct ib_device ib;
	struct lab_node *card;
	bool is_smi;
	bool attributes_missing;
	struct task_struct *registering_task;
};

struct host_port {
	struct queue_pair *qps[MANAGEMENT_QPS];
	struct hlist_head ipoib_interfaces;
};

/* All that the driver keeps for a card. */
struct host {
	struct card_device *device;
	struct card_device *smi_device;
	struct devlink *devlink;
	bool takes_events;
	struct host_port ports[];	/* from 1 */
};

static inline struct card_device *to_card_device(struct ib_device *ib)
{
	return container_of(ib, struct card_device, ib);
}

static inline struct lab_port *hardware_port(struct ib_device *ib, u32 number)
{
	return &to_card_device(ib)->card->ports[number];
}

static inline struct host_port *host_port(const struct lab_port *port)
{
	return &port->node->host->ports[port->number];
}

/* device.c */
struct card_device *card_device_create(struct lab_node *card, const char *name, struct card_device *smi_parent);
int card_device_follow_settings(struct card_device *device);
void card_device_destroy(struct card_device *device);

/* queues.c */
extern const struct ib_device_ops queue_operations;
void queues_receive(struct lab_port *port, const struct packet *packet, u16 pkey_index);

/* ipoib.c */
extern struct rtnl_link_ops ipoib_link_operations;
int ipoib_create(struct lab_port *port);
void ipoib_destroy(struct lab_port *port);
void ipoib_follow_port(struct lab_port *port);

/* devlink.c */
int devlink_create(struct lab_node *card);
void devlink_destroy(struct lab_node *card);

#endif
