// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for IPoIB: InfiniBand network interfaces that carry nothing, and whose carrier follows their port.
 * As with the real driver, `ip link add link ib0 name NAME type ipoib` makes a child.
 */
#include <linux/if_arp.h>
#include <linux/if_infiniband.h>
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>
#include <net/rtnetlink.h>

#include "driver.h"

#define IPOIB_DATAGRAM_MTU 2044
#define CHILD_JOIN_TIME (HZ / 5)

struct interface {
	struct hlist_node list;		/* changed with both the RTNL and iblab_lock held */
	struct net_device *netdev;
	struct net_device *parent;	/* NULL unless this is a child */
	struct lab_port *port;
	/* An interface has no carrier until it has joined its broadcast group. */
	bool has_joined;
	struct delayed_work join;
};

struct hardware_address {
	__be32 qp_number;
	__be64 subnet_prefix;
	__be64 port_guid;
} __packed;

static void follow_port(struct interface *interface)
{
	if (interface->has_joined && interface->port->state == IB_PORT_ACTIVE)
		netif_carrier_on(interface->netdev);
	else
		netif_carrier_off(interface->netdev);
}

/* Needs iblab_lock. */
void ipoib_follow_port(struct lab_port *port)
{
	struct interface *interface;

	hlist_for_each_entry(interface, &host_port(port)->ipoib_interfaces, list)
		follow_port(interface);
}

static void set_joined(struct interface *interface, bool has_joined)
{
	guard(spinlock_irqsave)(&iblab_lock);
	interface->has_joined = has_joined;
	follow_port(interface);
}

static void join(struct work_struct *work)
{
	set_joined(container_of(work, struct interface, join.work), true);
}

static int open(struct net_device *netdev)
{
	struct interface *interface = netdev_priv(netdev);

	if (interface->parent)
		schedule_delayed_work(&interface->join, CHILD_JOIN_TIME);
	else
		set_joined(interface, true);
	return 0;
}

static int stop(struct net_device *netdev)
{
	struct interface *interface = netdev_priv(netdev);

	cancel_delayed_work_sync(&interface->join);
	set_joined(interface, false);
	return 0;
}

static netdev_tx_t discard(struct sk_buff *skb, struct net_device *netdev)
{
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

static int get_iflink(const struct net_device *netdev)
{
	const struct interface *interface = netdev_priv(netdev);

	return (interface->parent ?: netdev)->ifindex;
}

static void set_up(struct net_device *netdev)
{
	static const struct net_device_ops operations = {
		.ndo_open = open,
		.ndo_stop = stop,
		.ndo_start_xmit = discard,
		.ndo_get_iflink = get_iflink,
	};

	netdev->netdev_ops = &operations;
	netdev->rtnl_link_ops = &ipoib_link_operations;
	netdev->needs_free_netdev = true;
	netdev->type = ARPHRD_INFINIBAND;
	netdev->addr_len = INFINIBAND_ALEN;
	netdev->mtu = IPOIB_DATAGRAM_MTU;
	netdev->flags = IFF_NOARP;
}

/* Needs the RTNL. */
static int add_interface(struct net_device *netdev, struct lab_port *port, struct net_device *parent)
{
	static u32 qp_number = 0x100;
	struct hardware_address address = {
		cpu_to_be32(qp_number++), port->assigned.gid_prefix, cpu_to_be64(port_guid(port)),
	};
	struct interface *interface = netdev_priv(netdev);
	int error;

	*interface = (struct interface) { .netdev = netdev, .parent = parent, .port = port };
	INIT_DELAYED_WORK(&interface->join, join);
#if HAVE_LINUX(6, 1)
	dev_addr_mod(netdev, 0, &address, sizeof(address));
#else
	memcpy(netdev->dev_addr, &address, sizeof(address));
#endif
	netif_carrier_off(netdev);
	error = register_netdevice(netdev);
	if (error)
		return error;
	guard(spinlock_irqsave)(&iblab_lock);
	hlist_add_head(&interface->list, &host_port(port)->ipoib_interfaces);
	return 0;
}

static void remove_interface(struct interface *interface, struct list_head *batch)
{
	scoped_guard(spinlock_irqsave, &iblab_lock)
		hlist_del(&interface->list);
	unregister_netdevice_queue(interface->netdev, batch);
}

static int add_child_of(struct net *net, struct nlattr *link, struct net_device *netdev)
{
	struct net_device *parent = link ? __dev_get_by_index(net, nla_get_u32(link)) : NULL;
	struct interface *above;

	if (!parent || parent->rtnl_link_ops != &ipoib_link_operations)
		return -ENODEV;
	above = netdev_priv(parent);
	return above->parent ? -EINVAL : add_interface(netdev, above->port, parent);
}

#if HAVE_LINUX(7, 0)
static int add_child(struct net_device *netdev, struct rtnl_newlink_params *params, struct netlink_ext_ack *extack)
{
	return add_child_of(rtnl_newlink_link_net(params), params->tb[IFLA_LINK], netdev);
}
#else
static int add_child(struct net *net, struct net_device *netdev, struct nlattr *attributes[], struct nlattr *data[],
		     struct netlink_ext_ack *extack)
{
	return add_child_of(net, attributes[IFLA_LINK], netdev);
}
#endif

static void remove_child(struct net_device *netdev, struct list_head *batch)
{
	struct interface *interface = netdev_priv(netdev);

	if (interface->parent)
		remove_interface(interface, batch);
}

struct rtnl_link_ops ipoib_link_operations = {
	.kind = "ipoib",
	.priv_size = sizeof(struct interface),
	.setup = set_up,
	.newlink = add_child,
	.dellink = remove_child,
#if HAVE_LINUX(6, 1)
	.netns_refund = true,
#endif
};

int ipoib_create(struct lab_port *port)
{
	struct net_device *netdev = alloc_netdev(sizeof(struct interface), "ib%d", NET_NAME_ENUM, set_up);
	int error;

	if (!netdev)
		return -ENOMEM;
	dev_net_set(netdev, port->node->host_net);
	SET_NETDEV_DEV(netdev, port->node->parent);
	netdev->dev_port = port->number - 1;

	rtnl_lock();
	error = add_interface(netdev, port, NULL);
	if (error)
		free_netdev(netdev);
	else
		error = dev_open(netdev, NULL);
	rtnl_unlock();
	return error;
}

/* The list has the newest first, so children go before their parent. */
void ipoib_destroy(struct lab_port *port)
{
	struct interface *interface;
	struct hlist_node *next;

	if (hlist_empty(&host_port(port)->ipoib_interfaces))
		return;
	rtnl_lock();
	hlist_for_each_entry_safe(interface, next, &host_port(port)->ipoib_interfaces, list)
		remove_interface(interface, NULL);
	rtnl_unlock();
}
