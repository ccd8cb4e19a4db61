// SPDX-License-Identifier: GPL-2.0
/* The driver of the virtual cards: what it sets up for each, and takes down again. */
#include <linux/module.h>
#include <linux/pci.h>
#include <net/rtnetlink.h>

#include "driver.h"

static void remove(struct lab_node *card)
{
	struct host *host = card->host;
	struct lab_port *port;

	scoped_guard(spinlock_irqsave, &iblab_lock)
		host->takes_events = false;
	for_each_port(port, card)
		ipoib_destroy(port);
	card_device_destroy(host->smi_device);
	card_device_destroy(host->device);
	devlink_destroy(card);
	scoped_guard(spinlock_irqsave, &iblab_lock)
		card->host = NULL;
	kfree(host);
}

static void notify(struct lab_port *port, enum ib_event_type type)
{
	struct host *host = port->node->host;
	struct ib_event event = { .element.port_num = port->number, .event = type };

	if (!host->takes_events)
		return;
	event.device = &host->device->ib;
	ib_dispatch_event(&event);
	ipoib_follow_port(port);
}

/* If the SM was at work on a port while its device registered, the kernel's caches missed that. */
static void start_events(struct lab_node *card)
{
	struct lab_port *port;

	guard(spinlock_irqsave)(&iblab_lock);
	card->host->takes_events = true;
	for_each_port(port, card) {
		if (port->state == IB_PORT_DOWN)
			continue;
		notify(port, IB_EVENT_GID_CHANGE);
		notify(port, IB_EVENT_PKEY_CHANGE);
	}
}

static int set_up(struct lab_node *card)
{
	struct card_device *device;
	struct lab_port *port;
	int error = dev_is_pci(card->parent) ? devlink_create(card) : 0;

	if (error)
		return error;
	device = card_device_create(card, card->settings.device, NULL);
	if (IS_ERR(device))
		return PTR_ERR(device);
	card->host->device = device;
	start_events(card);

	for_each_port(port, card) {
		error = port->settings.ipoib ? ipoib_create(port) : 0;
		if (error)
			return error;
	}
	return 0;
}

static int probe(struct lab_node *card)
{
	struct host *host = kzalloc(struct_size(host, ports, card->port_count + 1), GFP_KERNEL);
	int error;

	if (!host)
		return -ENOMEM;
	scoped_guard(spinlock_irqsave, &iblab_lock)
		card->host = host;
	error = set_up(card);
	if (error)
		remove(card);
	return error;
}

static int add_smi_device(struct lab_node *card, const char *name)
{
	struct card_device *device;

	if (!HAVE_LINUX(6, 12) || card->ports[1].settings.link != LINK_MULTIPLANE)
		return -EOPNOTSUPP;
	if (card->host->smi_device)
		return -EEXIST;
	device = card_device_create(card, name, card->host->device);
	if (IS_ERR(device))
		return PTR_ERR(device);
	card->host->smi_device = device;
	return 0;
}

static int follow_settings(struct lab_node *card)
{
	dev_set_uevent_suppress(&card->host->device->ib.dev, card->settings.uevents == UEVENTS_SUPPRESSED);
	return card_device_follow_settings(card->host->device);
}

static const struct card_driver driver = {
	.probe = probe,
	.remove = remove,
	.add_smi_device = add_smi_device,
	.follow_settings = follow_settings,
	.receive = queues_receive,
	.notify = notify,
};

static int __init iblab_ib_init(void)
{
	int error = rtnl_link_register(&ipoib_link_operations);

	if (error)
		return error;
	error = iblab_register_driver(&driver);
	if (error)
		rtnl_link_unregister(&ipoib_link_operations);
	return error;
}

static void __exit iblab_ib_exit(void)
{
	iblab_unregister_driver();
	rtnl_link_unregister(&ipoib_link_operations);
}

module_init(iblab_ib_init);
module_exit(iblab_ib_exit);
MODULE_DESCRIPTION("RDMA driver for iblab's virtual cards, for tests");
MODULE_LICENSE("GPL");
