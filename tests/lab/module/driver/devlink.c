// SPDX-License-Identifier: GPL-2.0
/* Firmware versions through devlink, under the names that mlx5 gives them. */
#include <net/devlink.h>

#include "driver.h"

static int info_get(struct devlink *devlink, struct devlink_info_req *request, struct netlink_ext_ack *extack)
{
	const struct lab_node *card = *(struct lab_node **)devlink_priv(devlink);
	const char *running = card->settings.fw_ver;
	const char *stored = card->settings.fw_stored[0] ? card->settings.fw_stored : running;

	return devlink_info_version_fixed_put(request, "fw.psid", card->settings.board_id) ?:
	       devlink_info_version_running_put(request, "fw.version", running) ?:
	       devlink_info_version_running_put(request, "fw", running) ?:
	       devlink_info_version_stored_put(request, "fw.version", stored) ?:
	       devlink_info_version_stored_put(request, "fw", stored);
}

static struct devlink *allocate(struct lab_node *card)
{
	static const struct devlink_ops operations = { .info_get = info_get };
	struct devlink *devlink;
#if HAVE_LINUX(7, 0)
	/* devlink now notes the device's driver, and no driver is bound to a card's parent. */
	static struct device_driver driver = { .name = KBUILD_MODNAME };

	guard(device)(card->parent);
	card->parent->driver = &driver;
	devlink = devlink_alloc_ns(&operations, sizeof(card), card->host_net, card->parent);
	card->parent->driver = NULL;
#elif HAVE_LINUX(6, 1)
	devlink = devlink_alloc_ns(&operations, sizeof(card), card->host_net, card->parent);
#else
	devlink = devlink_alloc(&operations, sizeof(card));
#endif
	return devlink;
}

int devlink_create(struct lab_node *card)
{
	struct devlink *devlink = allocate(card);

	if (!devlink)
		return -ENOMEM;
	*(struct lab_node **)devlink_priv(devlink) = card;
#if HAVE_LINUX(6, 1)
	devlink_register(devlink);
#else
	devlink_net_set(devlink, card->host_net);
	devlink_register(devlink, card->parent);
#endif
	card->host->devlink = devlink;
	return 0;
}

void devlink_destroy(struct lab_node *card)
{
	if (!card->host->devlink)
		return;
	devlink_unregister(card->host->devlink);
	devlink_free(card->host->devlink);
}
