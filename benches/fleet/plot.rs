//! Names right and SA load against time, with and without pacing.

use std::error::Error;
use std::path::Path;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::sim::fleet::{Recovery, Sample};

const SECONDS: usize = 180;
const COLOURS: [RGBColor; 2] = [RGBColor(0, 114, 178), RGBColor(213, 94, 0)];

pub fn draw(path: &Path, ports: u32, runs: &[(&str, Recovery)]) -> Result<(), Box<dyn Error>> {
    let page = SVGBackend::new(path, (760, 520)).into_drawing_area();
    page.fill(&WHITE)?;
    let title = format!("Mass boot of {ports} ports, every name stale, 30% of traps lost");
    let (top, bottom) = page.titled(&title, ("sans-serif", 20))?.split_vertically(245);
    panel(&top, "Names right at the SM, %", 101.0, runs, |sample| sample.share_right * 100.0)?;
    panel(&bottom, "SA queue delay, s", 11.0, runs, |sample| sample.sa_delay.as_secs_f64())?;
    Ok(page.present()?)
}

fn panel(
    area: &DrawingArea<SVGBackend<'_>, Shift>,
    quantity: &str,
    highest: f64,
    runs: &[(&str, Recovery)],
    value: fn(&Sample) -> f64,
) -> Result<(), Box<dyn Error>> {
    let font = ("sans-serif", 15);
    let mut builder = ChartBuilder::on(area);
    let mut chart =
        builder.margin(12).x_label_area_size(40).y_label_area_size(56).build_cartesian_2d(0..SECONDS, 0.0..highest)?;
    (chart.configure_mesh().max_light_lines(1).light_line_style(WHITE).y_labels(6).label_style(font))
        .y_label_formatter(&|value| format!("{value:.0}"))
        .x_desc("Seconds since the ports went Active")
        .y_desc(quantity)
        .draw()?;
    for ((pacing, recovery), colour) in runs.iter().zip(COLOURS) {
        let line = colour.stroke_width(2);
        let points = recovery.samples.iter().take(SECONDS).map(value).enumerate();
        (chart.draw_series(LineSeries::new(points, line))?.label(format!("pacing {pacing}")))
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 18, y)], line));
    }
    Ok(chart
        .configure_series_labels()
        .position(SeriesLabelPosition::MiddleRight)
        .label_font(font)
        .background_style(WHITE)
        .draw()?)
}
