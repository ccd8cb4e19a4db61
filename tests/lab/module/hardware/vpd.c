// SPDX-License-Identifier: GPL-2.0
/* A PCI function's Vital Product Data, in the file that the kernel lets only root read. */
#include "hardware.h"

#define TAG_PRODUCT_NAME 0x82
#define TAG_READ_ONLY 0x90
#define TAG_END 0x78
/* Of a resource, and of a field in one. */
#define HEADER_SIZE 3
#define VPD_SIZE 256
#define VENDOR_FIELD "MLX:MN=MLNX:CSKU=V2:UUID=V3:PCI=V0:MODL=LAB"

#if HAVE_LINUX(7, 0)
typedef const struct bin_attribute binary_file;
#else
typedef struct bin_attribute binary_file;
#endif

/* Every length here fits in one byte. */
static u8 *put_resource(u8 *at, u8 tag, u8 length)
{
	*at++ = tag;
	*at++ = length;
	*at++ = 0;
	return at;
}

static u8 *put_field(u8 *at, const char *keyword, const char *text)
{
	return at + sprintf(at, "%s%c%s", keyword, (int)strlen(text), text);
}

static size_t compose(u8 *data, bool manages_switches)
{
	static const char product[] = "Virtual adapter";
	u8 *at = put_resource(data, TAG_PRODUCT_NAME, strlen(product));
	u8 *read_only = at + sprintf(at, "%s", product), *byte, sum = 0;

	at = put_field(read_only + HEADER_SIZE, "PN", "LAB-0001");
	at = put_field(at, "VA", manages_switches ? VENDOR_FIELD ":SMDL=SW_MNG" : VENDOR_FIELD);
	at = put_field(at, "RV", "?");
	put_resource(read_only, TAG_READ_ONLY, at - read_only - HEADER_SIZE);
	/* RV holds the checksum. */
	for (byte = data; byte < at - 1; byte++)
		sum += *byte;
	at[-1] = -sum;
	*at++ = TAG_END;
	return at - data;
}

static ssize_t read_vpd(struct file *file, struct kobject *directory, binary_file *attribute, char *buffer,
			loff_t offset, size_t count)
{
	struct lab_node *card = dev_get_drvdata(kobj_to_dev(directory));
	u8 data[VPD_SIZE];

	scoped_guard(spinlock_irqsave, &iblab_lock)
		card->counters.vpd_reads += !offset;
	firmware_hang(card, &card->settings.hang_vpd);
	if (card->settings.vpd == VPD_FAILING)
		return -ETIMEDOUT;
	return memory_read_from_buffer(buffer, count, &offset, data,
				       compose(data, card->settings.vpd == VPD_SWITCH_MANAGEMENT));
}

static binary_file vpd_file = { .attr = { .name = "vpd", .mode = 0600 }, .read = read_vpd };

int vpd_create(struct lab_node *card)
{
	return card->settings.vpd == VPD_ABSENT ? 0 : sysfs_create_bin_file(&card->parent->kobj, &vpd_file);
}

void vpd_destroy(struct lab_node *card)
{
	sysfs_remove_bin_file(&card->parent->kobj, &vpd_file);
}
