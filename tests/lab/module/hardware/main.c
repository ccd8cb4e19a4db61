// SPDX-License-Identifier: GPL-2.0
/* The module's life, and the binding of cards to their driver. */
#include <linux/module.h>
#include <net/net_namespace.h>

#include "hardware.h"

DEFINE_SPINLOCK(iblab_lock);
EXPORT_SYMBOL_GPL(iblab_lock);

DEFINE_MUTEX(control_mutex);
struct proc_dir_entry *proc_directory;

static const struct card_driver *driver;

static int probe(struct lab_node *card)
{
	if (card->settings.pcie_role != PCIE_ENDPOINT)
		return 0;
	card->counters.attached_at = now_us();
	return driver->probe(card);
}

/* A driver that leaves aborts the commands that it is waiting for. */
static void abort_commands_during(void (*leave)(struct lab_node *card), struct lab_node *card)
{
	WRITE_ONCE(card->detaching, true);
	firmware_recheck_hangs();
	leave(card);
	WRITE_ONCE(card->detaching, false);
}

static void remove(struct lab_node *card)
{
	struct lab_port *port;

	if (!card->host)
		return;
	abort_commands_during(driver->remove, card);

	guard(spinlock_irqsave)(&iblab_lock);
	for_each_port(port, card)
		port->host_capabilities = 0;
}

/* With no driver loaded the card waits for one, as it would on a PCI bus. */
int attach_driver(struct lab_node *card, struct net *net)
{
	int error;

	if (card->host_net)
		return -EBUSY;
	card->host_net = get_net(net);
	error = parent_create(card);
	if (!error && driver)
		error = probe(card);
	if (error)
		detach_driver(card);
	return error;
}

/* What hangs off the card goes first: its sub-functions, or all that is behind a bridge. */
void detach_driver(struct lab_node *card)
{
	struct lab_node *child;

	if (!card->host_net)
		return;
	list_for_each_entry(child, &nodes, list)
		if (child->parent && child->parent->parent == card->parent)
			detach_driver(child);
	remove(card);
	abort_commands_during(parent_destroy, card);
	put_net(card->host_net);
	card->host_net = NULL;
}

int add_smi_device(struct lab_node *card, const char *name)
{
	return card->host ? driver->add_smi_device(card, name) : -ENODEV;
}

int host_follow_settings(struct lab_node *card)
{
	return card->host ? driver->follow_settings(card) : 0;
}

void host_receive(struct lab_port *port, const struct packet *packet, u16 pkey_index)
{
	if (port->node->host)
		driver->receive(port, packet, pkey_index);
}

void host_notify(struct lab_port *port, enum ib_event_type event)
{
	if (port->node->host)
		driver->notify(port, event);
}

static void remove_all(void)
{
	struct lab_node *card;

	list_for_each_entry(card, &nodes, list)
		remove(card);
	driver = NULL;
}

int iblab_register_driver(const struct card_driver *new_driver)
{
	struct lab_node *card;

	guard(mutex)(&control_mutex);
	driver = new_driver;
	list_for_each_entry(card, &nodes, list) {
		int error = card->host_net ? probe(card) : 0;

		if (error) {
			remove_all();
			return error;
		}
	}
	return 0;
}
EXPORT_SYMBOL_GPL(iblab_register_driver);

void iblab_unregister_driver(void)
{
	guard(mutex)(&control_mutex);
	remove_all();
}
EXPORT_SYMBOL_GPL(iblab_unregister_driver);

static int __init iblab_init(void)
{
	int error = parents_init();

	if (error)
		return error;
	proc_directory = proc_mkdir("iblab", NULL);
	error = proc_directory ? control_create() : -ENOMEM;
	if (error) {
		proc_remove(proc_directory);
		parents_exit();
	}
	return error;
}

static void __exit iblab_exit(void)
{
	proc_remove(proc_directory);
	nodes_destroy();
	parents_exit();
}

module_init(iblab_init);
module_exit(iblab_exit);
MODULE_DESCRIPTION("Virtual InfiniBand cards, switches and cables, for tests");
MODULE_LICENSE("GPL");
