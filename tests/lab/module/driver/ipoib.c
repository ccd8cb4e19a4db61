// SPDX-License-Identifier: GPL-2.0
/* Stands in for IPoIB: an InfiniBand network interface that carries nothing, and whose carrier follows its port. */
#include <linux/if_arp.h>
#include <linux/if_infiniband.h>
#include <linux/netdevice.h>
#include <linux/rtnetlink.h>

#include "driver.h"

#define IPOIB_DATAGRAM_MTU 2044
#define IPOIB_QPN_SIZE 4

static netdev_tx_t discard(struct sk_buff *skb, struct net_device *netdev)
{
	dev_kfree_skb_any(skb);
	return NETDEV_TX_OK;
}

static void set_up(struct net_device *netdev)
{
	static const struct net_device_ops operations = { .ndo_start_xmit = discard };

	netdev->netdev_ops = &operations;
	netdev->type = ARPHRD_INFINIBAND;
	netdev->addr_len = INFINIBAND_ALEN;
	netdev->mtu = IPOIB_DATAGRAM_MTU;
	netdev->flags = IFF_NOARP;
}

/* Needs iblab_lock. */
void ipoib_follow_port(struct lab_port *port)
{
	struct net_device *netdev = host_port(port)->ipoib;

	if (!netdev)
		return;
	if (port->state == IB_PORT_ACTIVE)
		netif_carrier_on(netdev);
	else
		netif_carrier_off(netdev);
}

int ipoib_create(struct lab_port *port)
{
	struct net_device *netdev = alloc_netdev(0, "ib%d", NET_NAME_ENUM, set_up);
	struct lab_node *card = port->node;
	union ib_gid gid = { .global = { port->assigned.gid_prefix, cpu_to_be64(port_guid(port)) } };
	int error;

	if (!netdev)
		return -ENOMEM;
	dev_net_set(netdev, card->host_net);
	SET_NETDEV_DEV(netdev, card->parent);
	netdev->dev_port = port->number - 1;
#if HAVE_LINUX(6, 1)
	dev_addr_mod(netdev, IPOIB_QPN_SIZE, &gid, sizeof(gid));
#else
	memcpy(netdev->dev_addr + IPOIB_QPN_SIZE, &gid, sizeof(gid));
#endif
	netif_carrier_off(netdev);
	error = register_netdev(netdev);
	if (error) {
		free_netdev(netdev);
		return error;
	}

	scoped_guard(spinlock_irqsave, &iblab_lock) {
		host_port(port)->ipoib = netdev;
		ipoib_follow_port(port);
	}
	rtnl_lock();
	error = dev_open(netdev, NULL);
	rtnl_unlock();
	return error;
}

/* The card must take no more events. */
void ipoib_destroy(struct lab_port *port)
{
	struct net_device *netdev = host_port(port)->ipoib;

	if (!netdev)
		return;
	unregister_netdev(netdev);
	free_netdev(netdev);
}
