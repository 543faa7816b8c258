/* Makes a source's pictures, hands them to the model, and collects the results.
 * SPDX-License-Identifier: LGPL-2.1-or-later */

#include "base/object.h"
#include "core/image.h"
#include "ops/sampling.h"
#include "predictor.h"

/* However many parts an image has, only so many pictures of them are in memory at once. */
#define PICTURES_IN_A_REQUEST 32
#define MOST_REQUESTS 4

struct _GstGpuPrediction
{
  GObject parent;

  GstGpuPredictor *predictor;
  /* GstVideoRectangles of the source. The first `collected` have their results. */
  GArray *parts;
  guint collected;
  GQueue requests;
  /* Of the first part. */
  GstGpuGeometry geometry;
  GstGpuResults results;
};

/* What the transform reads: the image, or one of its fields. */
typedef struct
{
  GstGpuImage *image;
  gboolean is_field;
  GstGpuImageInfo picture;
} Source;

GST_GPU_DEFINE_TYPE (GstGpuPrediction, gst_gpu_prediction, G_TYPE_OBJECT)

static void
gst_gpu_prediction_finalize (GObject *object)
{
  GstGpuPrediction *self = GST_GPU_PREDICTION (object);

  for (GstGpuRequest *request; (request = g_queue_pop_head (&self->requests));) {
    gst_gpu_client_cancel (self->predictor->client, request);
    gst_gpu_request_unref (request);
  }
  g_clear_pointer (&self->results.objects, g_ptr_array_unref);
  g_array_unref (self->parts);
  g_object_unref (self->predictor);

  G_OBJECT_CLASS (gst_gpu_prediction_parent_class)->finalize (object);
}

static void
gst_gpu_prediction_class_init (GstGpuPredictionClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gst_gpu_prediction_finalize;
}

static void
gst_gpu_prediction_init (GstGpuPrediction *self)
{
  self->parts = g_array_new (FALSE, FALSE, sizeof (GstVideoRectangle));
}

static const GstVideoRectangle *
get_part (GstGpuPrediction *self, guint index)
{
  return &g_array_index (self->parts, GstVideoRectangle, index);
}

static gboolean
collect_oldest (GstGpuPrediction *self, GError **error)
{
  GstGpuPredictor *predictor = self->predictor;
  g_autoptr (GstGpuRequest) request = g_queue_pop_head (&self->requests);
  const GstVideoRectangle *parts = get_part (self, self->collected);

  self->collected += request->count;
  if (!gst_gpu_client_wait (predictor->client, request, error))
    return FALSE;
  if (predictor->task == GST_GPU_TASK_CLASSIFY)
    return gst_gpu_results_add_classes (
        &self->results, request->outputs, parts, request->count, error);

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&predictor->sieve_lock);
  return gst_gpu_results_add_objects (
      &self->results, &predictor->sieve, request->outputs, parts, &self->geometry, error);
}

static gboolean
read_parts (GstGpuPrediction *self, const GstGpuImageInfo *info, const gint *numbers, guint count,
    GError **error)
{
  if (count % 4 != 0)
    return gst_gpu_refuse (error, "a part takes four numbers: x, y, width and height");
  if (count > 4 && self->predictor->task == GST_GPU_TASK_DETECT)
    return gst_gpu_refuse (error, "a detector looks at one part at a time");

  for (guint i = 0; i < MAX (count, 4); i += 4) {
    GstVideoRectangle given = { 0 }, part;

    if (count > 0)
      given = (GstVideoRectangle){ numbers[i], numbers[i + 1], numbers[i + 2], numbers[i + 3] };
    if (!gst_gpu_resolve_crop (info, &given, &part, error))
      return FALSE;
    g_array_append_val (self->parts, part);
  }
  return TRUE;
}

/* The even rows, as a picture with pixels of twice the height. */
static GstGpuImage *
get_top_field (GstGpuImage *image)
{
  GstGpuImageInfo info = image->info;

  info.interleaved = FALSE;
  info.height /= 2;
  gst_util_fraction_multiply (info.par_n, info.par_d, 1, 2, &info.par_n, &info.par_d);
  for (guint p = 0; p < info.format->n_planes; p++)
    info.stride[p] *= 2;
  return gst_gpu_image_new_in (image->allocation, &info);
}

static GstVideoRectangle
get_crop (const Source *source, const GstVideoRectangle *part)
{
  if (!source->is_field)
    return *part;

  gint rows = source->image->info.height, top = MIN (part->y / 2, rows - 1);
  return (
      GstVideoRectangle){ part->x, top, part->w, MIN ((part->y + part->h + 1) / 2, rows) - top };
}

/* Chooses the picture's size, and finds where the first part goes in it. */
static gboolean
plan (GstGpuPrediction *self, Source *source, GError **error)
{
  const GstGpuImageInfo *info = &source->image->info;
  const GstGpuRecipe *recipe = &self->results.recipe;
  GstVideoRectangle crop = get_crop (source, get_part (self, 0));
  gdouble shown[2] = { (gdouble) crop.w * info->par_n, (gdouble) crop.h * info->par_d };
  gboolean turns = gst_gpu_recipe_turns (recipe);

  if (!gst_gpu_recipe_describe (recipe, shown[turns], shown[!turns], &source->picture,
          &self->predictor->picture, error) ||
      !gst_gpu_transform_options_get_geometry (
          &recipe->options, info, &crop, &source->picture, &self->geometry, error))
    return FALSE;

  self->results.width = source->picture.width;
  self->results.height = source->picture.height;
  /* The frame's y is the field's (y + 1/2) / 2. */
  for (gdouble *row = self->geometry.matrix; source->is_field && row < self->geometry.matrix + 6;
       row += 3) {
    row[2] += row[1] / 4;
    row[1] /= 2;
  }
  return TRUE;
}

static gboolean
make_pictures (GstGpuPrediction *self, const Source *source, const GstGpuTensor *tensor,
    guint first, guint count, GError **error)
{
  GstGpuPredictor *predictor = self->predictor;
  GstGpuTransformInput inputs[PICTURES_IN_A_REQUEST];

  for (guint i = 0; i < count; i++)
    inputs[i] =
        (GstGpuTransformInput){ source->image, get_crop (source, get_part (self, first + i)) };
  return gst_gpu_picture_maker_run (&predictor->maker,
      gst_gpu_worker_get_stream (predictor->worker), &self->results.recipe, inputs, count,
      &source->picture, tensor, error);
}

static gboolean
submit_all (GstGpuPrediction *self, const Source *source, GError **error)
{
  GstGpuPredictor *predictor = self->predictor;
  const GstGpuRecipe *recipe = &self->results.recipe;

  for (guint first = 0; first < self->parts->len; first += PICTURES_IN_A_REQUEST) {
    guint count = MIN (self->parts->len - first, PICTURES_IN_A_REQUEST);

    if (self->requests.length == MOST_REQUESTS && !collect_oldest (self, error))
      return FALSE;

    g_autoptr (GstGpuRequest) request = gst_gpu_predictor_make_request (
        predictor, recipe, &source->picture, &predictor->picture, count, error);
    if (!request ||
        !make_pictures (self, source, &request->inputs[recipe->input], first, count, error))
      return FALSE;
    request->deadline = g_get_monotonic_time () + (gint64) (recipe->batch_timeout / GST_USECOND);
    gst_gpu_client_submit (predictor->client, request);
    g_queue_push_tail (&self->requests, g_steal_pointer (&request));
  }
  return TRUE;
}

/**
 * gst_gpu_predictor_start:
 * @predictor: a predictor
 * @image: an image that the worker's stream may read, such as a frame that the worker has mapped
 * @parts: (array length=n_numbers) (nullable): x, y, width and height of each part to look at,
 *   inside the image. A detector takes at most one
 * @n_numbers: four times the number of parts; 0 for the whole image
 * @direction: the turn or flip that makes the image upright
 * @error: why not
 *
 * Queues the making of the model's pictures on the worker's stream, and their run after that. The
 * model sees SDR, and one field of an interleaved image. Keep the image alive until that stream has
 * read it. The call blocks only for an image of more than 128 parts.
 *
 * Returns: (transfer full): the work under way, or %NULL
 */
GstGpuPrediction *
gst_gpu_predictor_start (GstGpuPredictor *predictor, GstGpuImage *image, const gint *parts,
    guint n_numbers, GstVideoOrientationMethod direction, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_PREDICTOR (predictor) && image, NULL);
  g_return_val_if_fail (parts || n_numbers == 0, NULL);

  const GstGpuImageInfo *info = &image->info;
  gboolean has_fields =
      info->interleaved && info->height >= 2 && info->format->model != GST_GPU_COLOR_MODEL_BAYER;
  g_autoptr (GstGpuImage) read = has_fields ? get_top_field (image) : gst_gpu_image_ref (image);
  Source source = { read, has_fields };
  g_autoptr (GstGpuPrediction) self = create_instance ();

  self->predictor = g_object_ref (predictor);
  self->results = (GstGpuResults){ predictor->recipe, predictor->hints,
    .objects = g_ptr_array_new_with_free_func ((GDestroyNotify) gst_gpu_detection_free) };
  self->results.recipe.options.direction = direction;
  if (read_parts (self, info, parts, n_numbers, error) && plan (self, &source, error) &&
      submit_all (self, &source, error))
    return g_steal_pointer (&self);
  gst_gpu_model_blame (predictor->model, error);
  return NULL;
}

/**
 * gst_gpu_prediction_finish:
 * @prediction: a prediction that has not been finished
 * @error: why the model or the device failed, or that the prediction was cancelled
 *
 * Waits for the model. A detector gives its objects in the image's pixels, the likeliest first. A
 * classifier gives one for each part, in their order, with that box, no label, and an attribute for
 * each of the likeliest classes.
 *
 * Returns: (transfer full) (element-type GstGpuDetection): the objects, or %NULL; a failure never
 * looks like an empty picture
 */
GPtrArray *
gst_gpu_prediction_finish (GstGpuPrediction *prediction, GError **error)
{
  g_return_val_if_fail (GST_IS_GPU_PREDICTION (prediction), NULL);

  gboolean ok = prediction->results.objects ||
      gst_gpu_refuse (error, "the prediction has been finished already");

  while (ok && !g_queue_is_empty (&prediction->requests))
    ok = collect_oldest (prediction, error);

  g_autoptr (GPtrArray) objects = g_steal_pointer (&prediction->results.objects);
  if (ok)
    return g_steal_pointer (&objects);
  gst_gpu_model_blame (prediction->predictor->model, error);
  return NULL;
}

/**
 * gst_gpu_prediction_has_nan:
 * @prediction: a prediction that has been finished
 *
 * Returns: whether the model gave NaN or infinity for a score or a box. Those made no object and no
 * attribute, so something may have been missed
 */
gboolean
gst_gpu_prediction_has_nan (GstGpuPrediction *prediction)
{
  g_return_val_if_fail (GST_IS_GPU_PREDICTION (prediction), FALSE);

  return prediction->results.has_nan;
}
